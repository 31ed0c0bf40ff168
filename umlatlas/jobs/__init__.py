"""Crawls that nobody sits through: on a schedule, or shared among workers."""
