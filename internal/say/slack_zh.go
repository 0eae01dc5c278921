package say

var chineseSlack = map[Phrase]Phrase{}
