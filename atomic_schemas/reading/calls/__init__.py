"""Every spelling of a tool call, as tables, and the one reader of them. Nothing here runs a tool."""
