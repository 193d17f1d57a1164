"""Formats that hold whole requests. Each turns a record into `Exchange`s, and one parser makes the requests.

What a format loses is passed on as not logged. Of the headers, only session ids and betas are kept.
"""
