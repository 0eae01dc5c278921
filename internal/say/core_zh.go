package say

var chineseCore = map[Phrase]Phrase{}
