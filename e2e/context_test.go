package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	bolt "go.etcd.io/bbolt"

	"deckhand/e2e/internal/standin"
)

// harshTokens takes a token to be up to four letters, or any one digit, mark or other character: more than real tokenizers count.
func harshTokens(request standin.Request) int {
	count := len(request.RawTools) / 4
	for _, message := range request.Messages {
		text := message.Text
		for _, call := range message.Calls {
			text += " " + call.Arguments
		}
		count += 4
		letters := 0
		for _, r := range text {
			if r < unicode.MaxASCII && unicode.IsLetter(r) {
				letters++
			} else {
				letters = 0
			}
			if letters%4 == 1 || letters == 0 && !unicode.IsSpace(r) {
				count++
			}
		}
	}
	return count
}

func isSummary(request standin.Request) bool { return len(request.ToolNames) == 0 }

// windowed refuses what does not fit, without naming its limit, and has the summaries written apart.
func windowed(window int, summarise, script move) move {
	return func(request standin.Request) standin.Reply {
		switch {
		case harshTokens(request) > window:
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

func TestFiveHundredStepsWorkInAWindowOfEightThousandTokens(t *testing.T) {
	t.Parallel()
	count, secret := regexp.MustCompile(`count is (\d+)`), regexp.MustCompile(`the word is \w+`)
	latest := func(request standin.Request) (n int) {
		for _, match := range count.FindAllStringSubmatch(allText(request), -1) {
			n = max(n, must(strconv.Atoi(match[1])))
		}
		return n
	}
	// The model knows only what it is shown, so the word and the count must come through every summary.
	summarise := func(r standin.Request) standin.Reply {
		return standin.Say(fmt.Sprintf("The count is %d, and %s.", latest(r), secret.FindString(allText(r))))
	}
	script := func(r standin.Request) standin.Reply {
		switch n := latest(r); {
		case !strings.Contains(allText(r), "Count to 500"):
			return standin.Say("I have lost the task.")
		case n == 0:
			return standin.Call("python", args{"code": "n = 1; print('count is', n, 'and the word is', 'hal' + 'yard')"})
		case n < 500:
			step := standin.Call("python", args{"code": "n += 1; print('count is', n, '数据 rows of filler ' * (n % 7 * 10))"})
			if n%50 == 0 {
				step = step.AndCall("shell", args{"command": "seq 5000"})
			}
			return step
		default:
			return standin.Say(fmt.Sprintf("Counted %d; %s.", n, secret.FindString(allText(r))))
		}
	}
	i := newInstall(t, windowed(8000, summarise, script))
	i.set("DECKHAND_MAX_STEPS=600", "DECKHAND_CONTEXT_TOKENS=8000")
	wantIn(t, i.run("Count to 500").wantExit(0).stdout.String(), "Counted 500; the word is halyard.")
	requests := len(i.model.Requests())
	if steps := len(slices.DeleteFunc(i.model.Requests(), isSummary)); steps != 501 || requests-steps > 125 {
		t.Errorf("501 steps took %d requests and %d summaries, want none refused and a summary no more than one step in four", steps, requests-steps)
	}
}

func TestAnOverflowLeadsToASummaryBetweenWholeStepsAndARetry(t *testing.T) {
	t.Parallel()
	pair := reply(standin.Call("shell", args{"command": "seq 700"}).AndCall("shell", args{"command": "seq 700; echo pair done"}))
	summarised := func(request standin.Request) standin.Reply {
		if strings.Contains(allText(request), "NOTES") {
			return standin.Say("Carried on.")
		}
		return pair(request)
	}
	// The stand-in refuses any call without its result, which fails the test.
	i := newInstall(t, windowed(16_000, says("NOTES"), summarised))
	wantIn(t, i.run("go").wantExit(0).stdout.String(), "Carried on.")
	if results := i.results(); len(results) != 2 || !strings.HasSuffix(results[1], "pair done") {
		t.Errorf("after the summary the model has %d results, want the latest step whole", len(results))
	}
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

// filtered refuses every request that holds the word.
func filtered(code string, script move) move {
	return func(request standin.Request) standin.Reply {
		if strings.Contains(string(request.Raw), "poison") {
			return standin.HTTPError(http.StatusBadRequest, code, "The prompt was refused.")
		}
		return script(request)
	}
}

func TestAPageThatTheFilterRefusesIsWithheldAndTheTaskGoesOn(t *testing.T) {
	t.Parallel()
	r := newRegister(t, map[string]string{"/bad": "A page about poison.", "/good": "A page about apples."})
	i := newInstall(t, filtered("content_filter", plays{
		"go":   {reply(standin.Call("fetch", args{"url": r.url + "/good"}).AndCall("fetch", args{"url": r.url + "/bad"})), says("Apples.")},
		"more": {says("Still here.")},
	}.script))
	i.set(r.env()...)
	output := i.pipe("go", "more").stdout.String()
	wantIn(t, output, "Apples.", "Still here.")
	wantOnce(t, output, "I went on without it")
	wantIn(t, i.results()[0], "about apples")
	wantIn(t, i.results()[1], "Withheld")
}

func TestNothingInAHistoryFailsEveryLaterTurn(t *testing.T) {
	t.Parallel()
	for _, code := range []string{"content_filter", "invalid_request_error"} {
		i := newInstall(t, filtered(code, plays{
			"remember me": {says("I will.")}, "hi": {says("Hello.")}, "speak": {says("Here is poison.")}, "again": {says("Hello again.")},
		}.script))
		wantIn(t, i.pipe("remember me", "poison", "hi").stdout.String(), "refused", "Hello.")
		requests := i.model.Requests()
		wantIn(t, allText(requests[len(requests)-1]), "remember me", "A message was left out")
		wantIn(t, i.pipe("speak", "again").stdout.String(), "Hello again.", "I went on without it")
	}
}

func TestTheSameFailingCallIsWarnedAgainstAndThenEndsTheTask(t *testing.T) {
	t.Parallel()
	i := newInstall(t, func(request standin.Request) standin.Reply {
		return standin.Call("absent", args{"title": fmt.Sprint("Try ", len(request.Messages))})
	})
	wantIn(t, i.run("go").wantExit(1).output(), "kept repeating")
	if requests := i.model.Requests(); len(requests) != 5 || !strings.Contains(requests[3].Last().Text, "failed three times") {
		t.Errorf("got %d calls, want a warning after three and an end after five", len(requests))
	}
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

func TestADamagedLogIsSetAside(t *testing.T) {
	t.Parallel()
	i := newInstall(t, hello.script)
	i.pipe("hi")
	db := must(bolt.Open(filepath.Join(i.dir, "data/chat/ada/deckhand.db"), 0o600, nil))
	must(0, errors.Join(db.Update(func(tx *bolt.Tx) error {
		logs := tx.Bucket([]byte("logs"))
		name, _ := logs.Cursor().First()
		first, _ := logs.Bucket(name).Cursor().First()
		return logs.Bucket(name).Put(first, []byte("{"))
	}), db.Close()))
	wantIn(t, i.pipe("hi").stdout.String(), "is damaged", "Hello")
}
