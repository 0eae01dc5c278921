package say

var chineseTelegram = map[Phrase]Phrase{}
