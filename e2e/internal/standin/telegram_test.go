package standin_test

import (
	"bytes"
	"image"
	"image/png"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"deckhand/e2e/internal/standin"
)

// telegramBot is the real client library, and one user's chat with it.
type telegramBot struct {
	*tgbotapi.BotAPI
	server *standin.Telegram
	ada    standin.User
	dm     *standin.Thread
	chatID int64
}

func newTelegramBot(t *testing.T) telegramBot {
	server := standin.NewTelegram(t)
	api, err := tgbotapi.NewBotAPIWithAPIEndpoint(standin.TelegramToken, server.URL+"/bot%s/%s")
	must(t, err)
	ada := server.NewUser("ada")
	chatID, err := strconv.ParseInt(ada.ID, 10, 64)
	must(t, err)
	return telegramBot{api, server, ada, server.DM(ada), chatID}
}

func (b telegramBot) sendHTML(text string, extra ...string) error {
	params := tgbotapi.Params{"chat_id": b.ada.ID, "text": text, "parse_mode": "HTML"}
	if len(extra) > 0 {
		params[extra[0]] = extra[1]
	}
	_, err := b.MakeRequest("sendMessage", params)
	return err
}

func keyboard(data string) string {
	return `{"inline_keyboard":[[{"text":"Stop","callback_data":"` + data + `"}]]}`
}

func TestTelegramPolling(t *testing.T) {
	bot := newTelegramBot(t)
	older := make(chan error)
	go func() {
		_, err := bot.GetUpdates(tgbotapi.UpdateConfig{Timeout: 50})
		older <- err
	}()
	bot.server.WaitConnected()
	_, err := bot.GetUpdates(tgbotapi.UpdateConfig{})
	must(t, err)
	wantError(t, <-older, "Conflict")

	id := bot.dm.Send("/help me")
	var updates []tgbotapi.Update
	for range 2 {
		updates, err = bot.GetUpdates(tgbotapi.UpdateConfig{})
		must(t, err)
		wantEqual(t, "command", updates[0].Message.Command(), "help")
	}
	updates, err = bot.GetUpdates(tgbotapi.UpdateConfig{Offset: updates[0].UpdateID + 1})
	must(t, err)
	wantEqual(t, "updates once confirmed", len(updates), 0)
	bot.server.WaitAcked(id)
}

func TestTelegramRefusesMalformedMessages(t *testing.T) {
	bot := newTelegramBot(t)
	cases := map[string]string{
		strings.Repeat("x", 4097):       "message is too long",
		strings.Repeat("<b>x</b>", 101): "ENTITIES_TOO_LONG",
		"1 < 2":                         `Unsupported start tag "" at byte offset 2`,
		"é<br>":                         `Unsupported start tag "br" at byte offset 2`,
		"<b><i>x</b></i>":               "Unmatched end tag",
		"x</b>":                         "Unexpected end tag",
		`<a href="x`:                    "Unclosed start tag",
		"<b>x":                          "Can't find end tag",
		"<b> </b>":                      "text must be non-empty",
	}
	for text, want := range cases {
		wantError(t, bot.sendHTML(text), want)
	}
	wantError(t, bot.sendHTML("x", "reply_markup", keyboard(strings.Repeat("é", 33))), "BUTTON_DATA_INVALID")
	wantError(t, bot.sendHTML("x", "chat_id", "404"), "chat not found")
	wantError(t, bot.sendHTML("x", "message_thread_id", "1"), "message thread not found")
	wantEqual(t, "refusals", len(bot.server.Refusals()), len(cases)+3)

	must(t, bot.sendHTML("<b>"+strings.Repeat("😀", 4095)+"</b>&amp;"))
	_, err := tgbotapi.NewBotAPIWithAPIEndpoint("1:wrong", bot.server.URL+"/bot%s/%s")
	wantError(t, err, "Unauthorized")
}

func TestTelegramPressAndEdit(t *testing.T) {
	bot := newTelegramBot(t)
	topic := bot.server.Topic(bot.dm)
	must(t, bot.sendHTML(`<a href="https://example.com/?a>b">1</a> &lt; 2&nbsp;`, "reply_markup", keyboard("v")))
	wantEqual(t, "posts in the topic", len(topic.Posts()), 0)
	post := bot.dm.Posts()[0]
	wantEqual(t, "text", post.Text, "1 < 2&nbsp;")
	wantEqual(t, "unfurls", post.Unfurls, true)

	bot.dm.Press(bot.ada, post, "Stop")
	updates, err := bot.GetUpdates(tgbotapi.UpdateConfig{})
	must(t, err)
	query := updates[len(updates)-1].CallbackQuery // after the notice of the new topic
	_, err = bot.Request(tgbotapi.NewCallback(query.ID, "Got "+query.Data))
	must(t, err)
	wantEqual(t, "notices", bot.server.Notices(bot.ada), []string{"Got v"})

	edit := tgbotapi.NewEditMessageText(bot.chatID, query.Message.MessageID, "done")
	_, err = bot.Send(edit)
	must(t, err)
	wantEqual(t, "buttons", len(bot.dm.Posts()[0].Buttons), 0)
	_, err = bot.Send(edit)
	wantError(t, err, "message is not modified")
}

func TestTelegramFiles(t *testing.T) {
	bot := newTelegramBot(t)
	sendPhoto := func(width, keep int) error {
		var data bytes.Buffer
		must(t, png.Encode(&data, image.NewGray(image.Rect(0, 0, width, 1))))
		_, err := bot.Send(tgbotapi.NewPhoto(bot.chatID, tgbotapi.FileBytes{Name: "a.png", Bytes: data.Bytes()[:min(keep, data.Len())]}))
		return err
	}
	wantError(t, sendPhoto(21, 1000), "PHOTO_INVALID_DIMENSIONS")
	wantError(t, sendPhoto(20, 40), "IMAGE_PROCESS_FAILED")
	must(t, sendPhoto(20, 1000))
	wantEqual(t, "picture", bot.dm.Posts()[0].File.IsPicture, true)

	bot.dm.Send("", standin.File{Name: "a.csv", Data: []byte("a,b")}, standin.File{Name: "big", Data: make([]byte, 20<<20+1)})
	updates, err := bot.GetUpdates(tgbotapi.UpdateConfig{})
	must(t, err)
	_, err = bot.GetFile(tgbotapi.FileConfig{FileID: updates[1].Message.Document.FileID})
	wantError(t, err, "file is too big")
	file, err := bot.GetFile(tgbotapi.FileConfig{FileID: updates[0].Message.Document.FileID})
	must(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, bot.server.URL+"/file/bot"+bot.Token+"/"+file.FilePath, nil)
	must(t, err)
	response, err := bot.Client.Do(request)
	must(t, err)
	data, err := io.ReadAll(response.Body)
	must(t, err)
	must(t, response.Body.Close())
	wantEqual(t, "download", string(data), "a,b")
}

func TestFaultsComeInOrderThenPass(t *testing.T) {
	bot := newTelegramBot(t)
	bot.server.Fail(standin.Posting, 1, standin.RateLimited(50*time.Second))
	bot.server.Fail(standin.Posting, 1, standin.ServerError(http.StatusBadGateway))
	bot.server.Fail(standin.Posting, 1, standin.APIError("Forbidden: bot was blocked by the user"))
	bot.server.Fail(standin.Posting, 2, standin.Reset())
	for _, want := range []string{"retry after 50", "invalid character '<'", "blocked", "connection broken", "connection broken"} {
		wantError(t, bot.sendHTML("x"), want)
	}
	must(t, bot.sendHTML("x"))
	wantEqual(t, "calls and posts", []int{bot.server.Calls("sendMessage"), len(bot.server.Posts())}, []int{6, 1})
	wantEqual(t, "refusals", bot.server.Refusals(), nil)
}
