package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"deckhand/e2e/internal/standin"
)

func isSummary(request standin.Request) bool { return len(request.ToolNames) == 0 }

// windowed refuses what does not fit, without naming its limit, and has the summaries written apart.
func windowed(window int, summarise, script move) move {
	return func(request standin.Request) standin.Reply {
		switch {
		case standin.HarshTokens(request) > window:
			return standin.HTTPError(http.StatusBadRequest, "context_length_exceeded", "Your input exceeds the context window of this model.")
		case isSummary(request):
			return summarise(request)
		}
		return script(request)
	}
}

func allText(request standin.Request) (text string) {
	for _, message := range request.Messages {
		text += message.Text + "\n"
	}
	return text
}

func TestLargeResultsAndMessagesShareASmallWindowAndStayWholeInFiles(t *testing.T) {
	t.Parallel()
	var four standin.Reply
	for range 4 {
		four = four.AndCall("shell", args{"command": "yes abcde | head -c 60000"})
	}
	var page []string
	i := newInstall(t, windowed(8000, says("unused"), plays{
		"go": {reply(four), func(r standin.Request) standin.Reply {
			page = regexp.MustCompile(`\.results/[\w.-]+\.txt`).FindAllString(allText(r), -1)
			return standin.Call("shell", args{"command": "wc -c " + strings.Join(page, " ")})
		}, reports},
		"the end": {shell("wc -c .results/message-*"), calls("read_file", args{"path": ".results/message-3.txt"}), reports},
	}.script))
	i.set("DECKHAND_CONTEXT_TOKENS=8000")
	if got := i.run("go").wantExit(0).stdout.String(); strings.Count(got, " 60000 .results/") != 4 || len(i.model.Requests()) != 3 {
		t.Errorf("after %d requests: %s", len(i.model.Requests()), got)
	}
	got := i.run(strings.Repeat("word word word word\n", 2500) + "the end").wantExit(0).stdout.String()
	wantIn(t, got, "read on with offset")
	wantNotIn(t, got, "left out")
	wantIn(t, string(i.model.Requests()[4].Raw), "50007 .results/message-")
}

func TestAFileAndALoginInADirectMessageReachNobodyElseAndNoChannel(t *testing.T) {
	const search = "grep -rl 'sesam[e]' ~ | wc -l"
	const save = "mkdir -p /workspace/.browser; echo sesame | tee note.txt > /workspace/.browser/cookies.json; "
	onPlatforms(t, plays{
		"my word is sesame": {remembers("The word is sesame"), shell(save + search), reports}, "look": {shell(search), reports},
	}, func(t *testing.T, s *server) {
		ada, bob := s.start().dm("ada"), s.dm("bob")
		sendAndSee(ada, "my word is sesame", "Result: 2")
		sendAndSee(bob, "look", "Result: 0")
		public := ada.inPublic()
		public.Mention("look")
		public.see("Result: 0")
		for _, request := range asked(s.model, "look") {
			wantNotIn(t, string(request.Raw), "sesame")
		}
	})
}
