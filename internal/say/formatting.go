package say

// TableAttached stands in an answer for a table of so many rows and columns. It is Markdown.
const TableAttached Phrase = "The table (%d × %d) is in **%s**."
