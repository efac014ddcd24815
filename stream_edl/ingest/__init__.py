"""Reading documents from files, pages, wire formats and feeds."""
