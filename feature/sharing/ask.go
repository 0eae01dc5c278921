package sharing

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/bot/markup"
	"deckhand/internal/credential"
	"deckhand/internal/say"
	"deckhand/store"
)

// shown is the change that the person was asked about, as the payload of the call's result. A yes is for that change, whatever has become of the files in the sandbox.
const shown store.PayloadKind[Change] = "shown_change"

// Ask is the result of a call that would make a change: the person is shown all of it, and asked. It always asks,
// since a page or a file could have chosen the words or the scope. The new item's files must be among the conversation's.
// After a yes, the tool's call is run again, and must return [Library.CarryOut].
func (l *Library) Ask(env *agent.ToolEnv, c Change) (store.Result, error) {
	person, subject := env.Seat().Person, c.subject()
	needsAdmin, err := store.Read(env.Store, func(tx *store.Tx) (bool, error) {
		return l.needsAdmin(tx, c, person), l.check(tx, c, person)
	})
	if err != nil {
		return store.Result{}, err
	}
	words := scopeWords[subject.Place.Scope]
	question, yes := paragraphs(askKeep.With(words.forWhom), l.describe(c), words.whoSees.With()), words.keepButton
	if c.New == nil {
		question, yes = paragraphs(askDrop.With(words.forWhom), l.describe(c)), dropButton
	}
	if needsAdmin {
		question, yes = paragraphs(question, adminDecides.With()), askAdminButton
	}
	result := env.RequestApproval(agent.ApprovalRequest{
		Action: subject.Kind, Target: string(subject.Place.Scope), Prompt: question.In(env.Language()), Yes: yes, No: say.NoButton,
		Advice: "Nothing was changed.", Unattended: askAlone.In(env.Language()),
		// The grant allows nothing. It has the step's other calls wait, so that several facts are asked about in turn.
		Grants: []store.Grant{{Action: subject.Kind, Target: string(subject.Place.Scope)}},
	})
	result.Payload, result.Sent = shown.New(c), attachments(c)
	return result, nil
}

// WasAsked reports whether the running call has had a yes to [Library.Ask].
func WasAsked(env *agent.ToolEnv) bool { return shown.Of(env.Approved) != nil }

// CheckOwnYes returns an error if the running call was approved by an admin, and not by the person in whose name it keeps something.
func CheckOwnYes(env *agent.ToolEnv) error {
	for _, event := range slices.Backward(env.Events()) {
		if answer := event.Message; answer != nil && answer.Answers == env.Approved.CallID {
			if answer.PressedBy != "" {
				return errors.New("nothing was changed: someone else pressed the button, and only the person who asked can agree to this")
			}
			break
		}
	}
	return nil
}

// CarryOut makes the change that the person has agreed to, or passes it on to the admins.
func (l *Library) CarryOut(env *agent.ToolEnv) (store.Result, error) {
	c, seat, language := *shown.Of(env.Approved), env.Seat(), env.Language()
	if err := CheckOwnYes(env); err != nil {
		return store.Result{}, err
	}
	var contents [][]byte
	for _, file := range c.newFiles() {
		content, err := env.Files.Read(file, file.Size)
		if err != nil {
			return store.Result{}, err
		}
		contents = append(contents, content)
	}
	return store.Result{Commit: func(tx *store.Tx, result *store.Result) error {
		if why := l.check(tx, c, seat.Person); why != nil {
			result.Status, result.Text, result.Post = store.StatusFailed, fmt.Sprintf("Not done. %v.", why), ""
			return nil
		}
		var news say.Text
		err, failure := putContents(tx, c.newFiles(), contents), error(nil)
		if l.needsAdmin(tx, c, seat.Person) {
			news, failure = l.askAdmins(tx, request{Change: c, Seat: seat}, env.Conversation.ID)
		} else {
			news, failure = l.apply(tx, c, seat.Person)
		}
		result.Status, result.Post = store.StatusOK, news.In(language)
		result.Text, result.Advice = news.String(), "The person has been told that, so do not repeat it."
		return errors.Join(err, failure)
	}}, nil
}

// attachments returns a change's new files as a chat can show them. It takes no folders, and no empty file.
func attachments(c Change) (files []store.File) {
	for _, file := range c.newFiles() {
		if file.Name = strings.ReplaceAll(file.Name, "/", "-"); file.Size > 0 {
			files = append(files, file)
		}
	}
	return files
}

func fileLine(file store.File) string {
	if file.Size < 10_000 {
		return fmt.Sprintf("- %s (%d B)", markup.Escape(file.Name), file.Size)
	}
	return fmt.Sprintf("- %s (%d kB)", markup.Escape(file.Name), file.Size/1000)
}

// HoldsSecret reports whether a text has a password or token that the person gave, what stands for one, or anything in a token's form.
func HoldsSecret(env *agent.ToolEnv, text string) bool {
	return agent.Placeholder.MatchString(text) || env.Secrets.Redact(text) != text || credential.Withhold(text) != text
}
