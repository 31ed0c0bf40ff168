"""Telling I from l, which most sans-serif fonts draw alike, by the letters around them."""

import re

_CAPITAL_I = re.compile(
    r"""
      (?<![^\W_]) l (?= [cdfgmnprst][a-z] | [ds](?![a-z]) | [A-Z][a-z]{2} | [DOP](?![a-z]) )  # lmage, lUser, lD
    | l (?= n[cdfgjpqstv][a-z] | nit | nbo | nher | nner | mp[lor] | mp(?![a-z]) | mage | mg(?![a-z]) | tem(?!p) | ssue
          | dentif | dentit | dx | D(?![A-Za-z]) | D[A-Z][a-z] )
    | (?<![aAi]) l (?= tera[tb] )
    | (?<=[a-z]{2}) (?<![fF]a) l (?= cons?(?![a-z]) )
    | (?<=[a-z]{2}) (?<![fFhwyY]ie) (?<![cC]hi) (?<![bBgG]ui) (?<![wW]or) (?<![bBcCfFgGhHsS]o) (?<![mMwW]i) (?<!ou)
      (?<![hyw]e) (?<![nr]a) l (?= ds?(?![a-z]) )  # userld, but field
    | (?<=By) l (?= d )
    | (?<=[A-Z]{2}) l (?![a-z])  # APl
    | (?<=\bU) l (?![a-z])
    """,
    re.VERBOSE,
)
_SMALL_L = re.compile(
    r"(?<=[a-z]Al)I|(?<=[Ss]q|Ur|[XxUt]m)I(?![a-z])|(?<=[a-z])I(?=l|[aeiuy][a-z])|(?<![A-Z]{2})(?<=[BCFGPS])I(?=[aeiouy][a-z])"
)
_ALL = re.compile(r"(?<=[a-z])A(?:Il|II)(?![a-z])")


def respelled(text: str) -> str:
    return _CAPITAL_I.sub("I", _SMALL_L.sub("l", _ALL.sub("All", text)))
