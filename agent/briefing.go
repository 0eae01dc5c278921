package agent

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"deckhand/store"
)

func (r *run) account() store.Account {
	account, err := store.Read(r.Store, func(tx *store.Tx) (store.Account, error) { return tx.Accounts().Get(r.Conversation.Person) })
	if err != nil {
		slog.Warn("cannot read an account", "person", r.Conversation.Person, "error", err)
	}
	return account
}

// Briefing is a tool's notice. It enters the log when it has changed, and outlasts a summary.
type Briefing struct {
	Kind store.NoticeKind
	// Text is given what the model was last told, if anything.
	Text func(desk *Desk, last string) string
}

// briefing returns the notices of what has changed since the model was last told. They
// are not in the prompt, which providers can cache only while it is the same for everyone.
func (r *run) briefing() (news []store.Event, err error) {
	events := r.journal.Events()
	tell := func(kind store.NoticeKind, text string) {
		if text != lastNotice(events, kind) {
			news = append(news, notice(kind, text))
		}
	}
	account := r.account()
	if r.isLead() { // a sub-agent writes to the web, and has no need of the person's name
		tell(store.NoticeSituation, situation(account, r.Conversation.Thread))
	}
	tell(store.NoticeDate, localTime(account))
	for _, briefing := range r.briefings() {
		tell(briefing.Kind, briefing.Text(r.desk, lastNotice(events, briefing.Kind)))
	}
	return news, nil
}

func (r *run) briefings() (briefings []*Briefing) {
	for _, tool := range r.Tools {
		if tool.Briefing != nil {
			briefings = append(briefings, tool.Briefing)
		}
	}
	return briefings
}

// situation says who is speaking, in which app, and who else can read. A name is whatever its owner typed, so it is quoted.
func situation(account store.Account, thread store.Thread) string {
	who, app := "a person", thread.Platform
	if account.Name != "" {
		who = fmt.Sprintf("a person named %.80q", withoutImpostors(account.Name))
	}
	if app != "" {
		app = strings.ToUpper(app[:1]) + app[1:]
	}
	if thread.Private {
		return fmt.Sprintf(privateNotice, who, app)
	}
	return fmt.Sprintf(sharedNotice, who, app)
}

func localTime(account store.Account) string {
	location, theirs := account.Location()
	now := time.Now().In(location)
	zone := fmt.Sprintf(unknownZone, now.Format("-07:00"))
	if theirs {
		zone = fmt.Sprintf(knownZone, location, now.Format("-07:00"))
	}
	return fmt.Sprintf(dateNotice, now.Format("Monday, 2 January 2006, 15:04"), zone)
}

func lastNotice(events []store.Event, kind store.NoticeKind) string {
	for _, event := range slices.Backward(events) {
		if event.Notice != nil && event.Notice.Kind == kind {
			return event.Notice.Text
		}
	}
	return ""
}
