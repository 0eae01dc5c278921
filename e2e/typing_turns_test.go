package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"deckhand/e2e/internal/standin"
)

// countsTurns says how many messages the person has sent, and how many files and images those held.
func countsTurns(request standin.Request) standin.Reply {
	var turns, files, images int
	for _, message := range request.Messages {
		isNotice := strings.HasPrefix(message.Text, "[Deckhand] ") && !strings.Contains(message.Text, "Attached file") && message.Images == 0
		if message.Role == "user" && !isNotice {
			turns, files, images = turns+1, files+strings.Count(message.Text, "Attached file"), images+message.Images
		}
	}
	return standin.Say(fmt.Sprintf("turns %d, files %d, images %d.", turns, files, images))
}

func typedNote(name string) standin.File { return standin.File{Name: name, Data: []byte("a note\n")} }

func TestWhatComesInPiecesMakesOneTurnAndPlainTextDoesNotWait(t *testing.T) {
	onPlatformsWith(t, countsTurns, nil, func(t *testing.T, s *server) {
		s.start()
		paste := strings.Repeat("lorem ipsum ", 330) + "end"

		// Had the first waited, the second would have joined it.
		plain := s.dm("plain")
		plain.send("one")
		plain.send("two")
		plain.see("turns 2, files 0")

		paster := s.dm("paster")
		paster.send(paste)
		paster.send(paste)
		paster.send("the rest")
		paster.see("turns 1, files 0")
		if got := asked(s.model, "the rest"); len(got) != 1 || len(asked(s.model, "end")) > 0 || !strings.Contains(string(got[0].Raw), paste+`\n`+paste) {
			t.Errorf("the paste made %d requests, or did not come whole", len(got))
		}

		// On Slack each piece is a thread of its own. Anywhere, only the first names the bot.
		public := paster.inPublic()
		public.Mention(paste)
		for _, piece := range []string{paste, "the last piece"} {
			if s.chat.Name() == "slack" {
				paster.inPublic().send(piece)
			} else {
				public.send(piece)
			}
		}
		public.see("turns 1, files 0")
		if got := asked(s.model, "the last piece"); len(got) != 1 || strings.Count(got[0].LastUserText(), paste) != 2 {
			t.Errorf("the paste in public made %d requests, or did not come whole and once", len(got))
		}

		ada := s.dm("ada")
		ada.send("", typedNote("a.txt"), typedNote("b.txt"))             // an album, on Telegram
		(&thread{s, ada.user, s.chat.DM(ada.user)}).send("compare them") // a new thread, on Slack
		ada.see("turns 1, files 2")
		wantIn(t, lastTelegramTurn(s), "a.txt", "b.txt", "compare them")

		ada.send("", typedNote("c.txt"))
		ada.see("turns 2, files 3")
		wantIn(t, lastTelegramTurn(s), "with no words")
	})
}

// stopScene is a task that never ends. Its begin returns once that is under way, with a check that the work has ceased.
type stopScene struct {
	name  string
	begin func(*thread) (ceased func() bool)
}

const endlessCell = "import subprocess; subprocess.run(['sleep', '777'])"

var (
	stopPlays = plays{
		"model": {hangs}, "cell": {python(endlessCell)},
		"sub-agent": {calls("delegate", toCoder("cell"))},
	}
	stopScenes = []stopScene{{"model", beginModelCall}, {"cell", beginEndlessCell("cell")}, {"sub-agent", beginEndlessCell("sub-agent")}}
)

func beginModelCall(in *thread) func() bool {
	before := len(in.model.Requests())
	in.send("model")
	call := in.model.Wait("the call", func(requests []standin.Request) bool { return len(requests) > before })[before]
	return func() bool { return call.Context.Err() != nil }
}

func beginEndlessCell(words string) func(*thread) func() bool {
	return func(in *thread) func() bool {
		in.send(words)
		in.waitForProcess("sleep 777")
		return func() bool { return !in.runs("sleep 777") }
	}
}

// stopAndWait returns once the work has ceased and the person has been told.
func stopAndWait(in *thread, ceased func() bool) string {
	before := strings.Count(in.shown(), "Stopped.")
	in.send("stop")
	eventually(in.tb, "the work to cease", ceased)
	in.Wait("the word of it", func([]standin.Post) bool { return strings.Count(in.shown(), "Stopped.") > before })
	return in.shown()
}

func TestStopEndsAModelCallACellAndASubAgent(t *testing.T) {
	onOnePlatform(t, stopPlays, func(t *testing.T, s *server) {
		ada := s.start().dm("ada")
		for _, scene := range stopScenes {
			ceased := scene.begin(ada)
			calls := len(s.model.Requests())
			if stopAndWait(ada, ceased); len(s.model.Requests()) != calls {
				t.Errorf("%s: the model was called after the stop", scene.name)
			}
		}
	})
}

// BenchmarkStop times a stop from its sending until the work has ceased and the chat says so. The baseline is a command with nothing to stop.
func BenchmarkStop(b *testing.B) {
	s := serverFor(b, standin.NewSlack(b), stopPlays.script).start()
	var baseline timings
	for _, scene := range stopScenes {
		var took timings
		for n := range 5 {
			// Each has a chat of its own, so that the pacing of one's posts does not hold up the next.
			idle, busy := s.dm(fmt.Sprint("idle", scene.name, n)), s.dm(fmt.Sprint("busy", scene.name, n))
			baseline.time(b, "Nothing", func() string { sendAndSee(idle, "stop", "Nothing is running"); return idle.shown() })
			ceased := scene.begin(busy)
			took.time(b, "Stopped.", func() string { return stopAndWait(busy, ceased) })
		}
		b.ReportMetric(took.milliseconds(), "ms/"+scene.name)
		b.ReportMetric(float64(slices.Max(took).Milliseconds()), "ms/slowest-"+scene.name)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(baseline.milliseconds(), "ms/idle")
}

func typedPhoto(width int) standin.File {
	var data bytes.Buffer
	must(0, jpeg.Encode(&data, image.NewGray(image.Rect(0, 0, width, 40)), nil))
	return standin.File{Name: "photo.jpg", Data: data.Bytes(), IsPicture: true}
}

func TestAPhotoReachesAModelThatSees(t *testing.T) {
	onPlatformsWith(t, countsTurns, nil, func(t *testing.T, s *server) {
		ada := s.start().dm("ada")
		ada.send("what is this?", typedPhoto(40))
		ada.see("turns 1, files 1, images 1")
		ada.send("and this wide one?", typedPhoto(2400))
		ada.see("turns 2, files 2, images 2")
		if shown := must(jpeg.DecodeConfig(bytes.NewReader(screenshotIn(asked(s.model, "wide one?")[0])))); shown.Width != 2000 {
			t.Errorf("the model was shown it %d wide", shown.Width)
		}
	})
}

func TestAModelThatRefusesAPhotoStillAnswers(t *testing.T) {
	t.Parallel()
	s := serverFor(t, standin.NewTelegram(t), countsTurns, standin.TextOnly())
	ada := s.start().dm("ada")
	for n := 1; n <= 2; n++ {
		ada.send("what is this?", typedPhoto(40*n))
		ada.see(fmt.Sprintf("turns %d, files %[1]d, images 0", n))
	}
	if declined := s.model.Declined(); len(declined) != 1 {
		t.Errorf("want it to be learned from one refusal, got %q", declined)
	}
}

// speakIn sends a voice note whose bytes are its words.
func speakIn(in *thread, words string) {
	if slack, ok := in.chat.(*standin.Slack); ok {
		slack.Speak(in.Thread, []byte(words))
	} else {
		in.chat.(*standin.Telegram).Write(in.Thread, standin.TelegramMessage{Voice: true, Files: []standin.File{{Data: []byte(words)}}})
	}
}

func TestAVoiceNoteIsTranscribedOrGetsAClearMessage(t *testing.T) {
	var hiccups atomic.Int32
	ears := standin.Hearing(func(recording []byte) standin.Reply {
		switch words := string(recording); {
		case words == "noise":
			return standin.HTTPError(http.StatusBadRequest, "invalid_value", "The audio file could not be decoded.")
		case words == "silence":
			return standin.Say(" ")
		case words == "say *hello*" && hiccups.Add(1) == 1:
			return standin.HTTPError(http.StatusServiceUnavailable, "server_error", "Try again.")
		default:
			return standin.Say(words)
		}
	})
	script := plays{"say *hello*": {says("Hello")}, "请运行一下": {shell("true"), says("好了")}}.script
	onPlatformsWith(t, script, []standin.ModelOption{ears}, func(t *testing.T, s *server) {
		ada := s.start().dm("ada")
		speakIn(ada, "unheard")
		ada.see("set DECKHAND_AUDIO_MODEL")

		s.set("DECKHAND_AUDIO_MODEL=" + standin.AudioModelName)
		s.crash()
		speakIn(ada, "noise")
		ada.see("couldn't make out that voice note")
		speakIn(ada, "silence")
		ada.see("heard no words")
		if len(s.model.Requests()) > 0 {
			t.Error("the model was called with nothing to go on")
		}
		speakIn(ada, "say *hello*")
		ada.see("say *hello*")
		ada.see("Hello")

		mei := s.dm("mei")
		speakIn(mei, "请运行一下")
		mei.see("我听到的是")
		mei.see("已完成")
	})
}

func TestTheModelIsToldTheDateWhereThePersonIs(t *testing.T) {
	onPlatforms(t, hello, func(t *testing.T, s *server) {
		// The two are 25 hours apart, so their dates always differ.
		zone, want := "Pacific/Pago_Pago", "not known, so that is the server's time, UTC-11:00"
		s.set("TZ=" + zone)
		ada := s.dm("ada")
		if slack, ok := s.chat.(*standin.Slack); ok {
			zone, want = "Pacific/Kiritimati", "Pacific/Kiritimati (UTC+14:00)"
			slack.Locate(ada.user, zone, "en-US")
		}
		s.start()
		today := func() string { return time.Now().In(must(time.LoadLocation(zone))).Format("Monday, 2 January 2006") }
		before := today()
		sendAndSee(ada, "hi", "Hello")
		request := string(s.model.Requests()[0].Raw)
		if wantIn(t, request, want); !strings.Contains(request, before) { // midnight may have passed
			wantIn(t, request, today())
		}
	})
}
