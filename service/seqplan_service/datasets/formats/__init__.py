"""The formats that are known, a file for each. `count_files.py` and `reading.py` try them.

A format of text is recognised by its header: its `layout` returns None for any other table.
"""
