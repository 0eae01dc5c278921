package slack

import (
	"context"
	"strconv"
	"time"

	"deckhand/internal/say"
)

// An app can post in a person's name, and such a message is theirs. But an app that replies to whatever its
// person is sent would talk with the bot for ever, so a run of them ends at maxAppRun, until a pause or a typed message.
const (
	maxAppRun = 20
	appPause  = 5 * time.Minute
)

// appRun counts the messages in a row that a person has sent to a chat through apps.
type appRun struct {
	length int
	// last is the time of the latest, and cut that of the first that was too many, in seconds.
	last, cut float64
}

// isOverAppRun reports whether a message is past the end of its run, and whether it is the first that is. A copy does not lengthen the run.
func (l *listener) isOverAppRun(m message) (over, first bool) {
	key := m.Channel + " " + m.User
	at, _ := strconv.ParseFloat(m.TS, 64)
	run, _ := l.appRuns.get(key)
	if m.BotID == "" {
		if at > run.last {
			l.appRuns.drop(key)
		}
		return false, false
	}
	if at > run.last {
		if at-run.last > appPause.Seconds() {
			run = appRun{}
		}
		if run.length, run.last = run.length+1, at; run.length == maxAppRun+1 {
			run.cut = at
		}
		l.appRuns.put(key, run, time.Hour)
	}
	return run.cut > 0 && at >= run.cut, run.cut > 0 && at == run.cut
}

// isByPerson tells a person who posts through an app from an app's own user, which takes a look-up.
// Where Slack will not say, only a direct chat settles it: no other bot can write there.
func (d *directory) isByPerson(ctx context.Context, m message, botID string) (bool, error) {
	if !m.isFromPerson(botID) || m.BotID == "" {
		return m.isFromPerson(botID), nil
	}
	sender, err := d.profile(ctx, m.User)
	return sender.isHuman || sender == (profile{}) && m.thread().Private, err
}

var slackAppRun = say.New(
	"That makes over %d messages in a row sent through an app, which may be replying to me by itself, so I have stopped answering them. Type a message in Slack, or wait %d minutes, and send it again.",
	"已连续收到超过 %d 条通过应用发送的消息，可能是应用在自动回复我，所以我不再回答。请在 Slack 里直接输入一条消息，或等待 %d 分钟，然后重新发送。")
