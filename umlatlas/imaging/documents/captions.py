"""What a caption looks like where no style marks it."""

import re

_CAPTION = re.compile(
    r"(fig(ure|ura|uur|ur)?|abb(ildung)?|diagram(a|me?)?|image[mn]?|illustration|ilustración|gambar|hình|rys(unek)?"
    r"|obr(ázek)?|şekil|slika|kuva|рис(унок)?|εικόνα|σχήμα|图|圖|図|그림)[\s.:-]*(no\.?\s*)?([A-Z][.-]?)?\d"
    r"(?![\d.-]* (shows|illustrates|depicts|presents|describes|is)\b)",
    re.IGNORECASE,
)


def is_caption(text: str) -> bool:
    return _CAPTION.match(text) is not None
