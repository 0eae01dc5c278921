package say

var chineseTeam = map[Phrase]Phrase{}
