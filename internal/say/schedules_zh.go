package say

var chineseSchedules = map[Phrase]Phrase{}
