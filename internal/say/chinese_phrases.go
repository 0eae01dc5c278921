package say

var chinesePhrases = map[Phrase]Phrase{}
