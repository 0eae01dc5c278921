package bot

import (
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/internal/say"
	"deckhand/store"
)

const secretsLostNotice = "Passwords and tokens are held in memory alone, and a restart has lost those given so far in this task. " +
	"Their placeholders and environment variables stand for nothing now. The person has been told. If one is still needed, it must be asked for again."

func (j *journal) secrets() agent.TaskSecrets { return j.loops.agent.Secrets.Of(j.conversation) }

// takeSecrets gives the task those of a message, and returns what the person is to be told of them.
func (j *journal) takeSecrets(in store.Inbound, withheld bool) (notes []say.Text) {
	if variables := j.secrets().Take(in.Secrets); len(variables) > 0 {
		notes = append(notes, tokenHeld.With("`"+strings.Join(variables, "`, `")+"`"))
		if !in.Thread.Private {
			notes = append(notes, tokenSeen.With())
		}
	}
	if withheld {
		notes = append(notes, tokenWithheld.With())
	}
	return notes
}

// reportLostSecrets tells the model and the person, once, that a restart has lost what the task was given.
func (j *journal) reportLostSecrets() error {
	task := j.view.Task()
	unreported := history.Since(j.events[task.First-1:], func(e store.Event) bool { return e.Notice != nil && e.Notice.Kind == store.NoticeSecretsLost })
	isLost := func(placeholder string) bool { return !j.secrets().Holds(placeholder) }
	if !slices.ContainsFunc(unreported, func(e store.Event) bool { return e.Message != nil && slices.ContainsFunc(e.Message.Secrets, isLost) }) {
		return nil
	}
	return j.commit([]store.Event{history.NewNotice(store.NoticeSecretsLost, secretsLostNotice)}, func(tx *store.Tx) error {
		return j.remark(tx, secretsLost.With())
	})
}

// remark posts some sentences as one aside.
func (j *journal) remark(tx *store.Tx, notes ...say.Text) error {
	if len(notes) == 0 {
		return nil
	}
	var sentences []string
	for _, note := range notes {
		sentences = append(sentences, note.In(tx.Accounts().Language(j.conversation.Person)))
	}
	return j.post(tx, []store.Outgoing{{Markdown: strings.Join(sentences, " "), Aside: true}})
}

// What became of a message's secrets. These are Markdown.
var (
	tokenHeld = say.New(
		"Your message has a secret in it, which I neither store nor show to the model. This task's code gets it as %s, and I forget it when the task ends.",
		"你的消息里有密钥，我不会保存它，也不会给模型看。本次任务的代码可以通过 %s 使用它，任务结束后我就会忘掉。")
	tokenSeen = say.New(
		"Others can read it in this chat, so delete your message, and revoke the secret when you are done.",
		"这个聊天里的其他人能看到它，请删除那条消息，并在用完后作废该密钥。")
	tokenWithheld = say.New(
		"I have withheld what looks like a secret from the model and from its code. For me to use one of yours, paste the whole of it in a message of your own.",
		"有一段内容像是密钥，我没有交给模型，也没有交给代码。如果要我使用你的密钥，请把它完整地贴在你自己的消息里。")
	secretsLost = say.New(
		"I was restarted, so I no longer have the password or token that you gave for this task: those are never stored. If the task still needs it, you will have to give it again.",
		"我重启过，而密码和密钥从不保存，所以你为这个任务提供的那些已经不在了。如果任务还需要，得请你再提供一次。")
)
