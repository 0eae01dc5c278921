package web

import (
	"deckhand/internal/say"
)

// The progress card. These are plain text.
var (
	stepRead   = say.New("Reading %s", "读取 %s")
	stepSearch = say.New("Searching for %s", "搜索 %s")
	stepPage   = say.New("a page", "网页")
)

// A notebook's own prose. These are Markdown.
var notebookFetched = say.New("Fetched %s.", "获取了 %s。")
