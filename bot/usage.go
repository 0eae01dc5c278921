package bot

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"deckhand/agent"
	"deckhand/bot/access"
	"deckhand/bot/command"
	"deckhand/bot/progress"
	"deckhand/internal/say"
	"deckhand/store"
)

// spent is a person's usage, or everyone's.
type spent struct {
	store.Account
	today store.Day
	month store.Usage
}

func spentBy(tx *store.Tx, account store.Account) (s spent, err error) {
	s.Account = account
	for ago := 29; ago >= 0 && err == nil; ago-- {
		s.today, err = tx.Spending().Of(account.Person, time.Now().UTC().AddDate(0, 0, -ago))
		s.month = s.month.Plus(s.today.Usage)
	}
	return s, err
}

// usage answers the command of that name. Only in private does an admin see everyone's.
func (b builtins) usage(tx *store.Tx, r command.Request) (string, error) {
	if r.Arguments != "" {
		return b.topUp(tx, r)
	}
	summary := func(heading say.Phrase, person store.Person, budget int) (string, error) {
		s, err := spentBy(tx, store.Account{Person: person})
		return strings.Join([]string{
			heading.In(r.Language), usageToday.In(r.Language, b.progress.Wording.Spending(s.today.Usage, r.Language)),
			usageLeft.In(r.Language, progress.Tokens(s.today.Left(budget)), progress.Tokens(budget+s.today.TopUp)),
			usageMonth.In(r.Language, b.progress.Wording.Spending(s.month, r.Language)),
		}, "\n"), err
	}
	own, err := summary(usageYours, r.Person, b.agent.DailyTokens)
	if !r.IsAdmin || !r.Thread.Private {
		return own, err
	}
	all, allErr := summary(usageEveryones, store.Everyone, b.agent.TotalTokens)
	each, eachErr := b.usageOfEach(tx, r.Language)
	return strings.Join([]string{own, all + "\n" + each, usageHowTo.In(r.Language)}, "\n\n"), errors.Join(err, allErr, eachErr)
}

func (b builtins) usageOfEach(tx *store.Tx, language say.Language) (string, error) {
	accounts, err := tx.Accounts().All()
	var spenders []spent
	for _, account := range accounts {
		s, spentErr := spentBy(tx, account)
		if err = errors.Join(err, spentErr); s.month.Charged() > 0 {
			spenders = append(spenders, s)
		}
	}
	slices.SortFunc(spenders, func(a, b spent) int {
		return cmp.Or(b.today.Charged()-a.today.Charged(), b.month.Charged()-a.month.Charged())
	})
	var lines []string
	for _, s := range spenders {
		lines = append(lines, usagePerson.In(language, access.Label(s.Account), progress.Tokens(s.today.Input+s.today.Output), b.progress.Wording.Spending(s.month, language)))
	}
	return command.List(lines, language), err
}

var topUpForm = regexp.MustCompile(`(?i)^add (.+) (\d{1,12}(?:\.\d+)?)([km]?)$`)

func (b builtins) topUp(tx *store.Tx, r command.Request) (string, error) {
	if !r.IsAdmin {
		return say.AdminsOnly.In(r.Language), nil
	}
	var amount float64
	parts := topUpForm.FindStringSubmatch(strings.ReplaceAll(r.Arguments, ",", ""))
	if parts != nil {
		amount, _ = strconv.ParseFloat(parts[2], 64)
		amount *= map[string]float64{"": 1, "k": 1e3, "m": 1e6}[strings.ToLower(parts[3])]
	}
	if amount < 1 || amount > 1e11 {
		return usageHowTo.In(r.Language), nil
	}
	account, refusal, err := b.access.FindPerson(tx, r, parts[1])
	if refusal != "" || err != nil {
		return refusal, err
	}
	if seat, ok := b.platforms.Direct(account.Person); ok && account.Person != r.Person {
		err = b.outbox.Tell(tx, seat, toppedUpForYou.With(progress.Tokens(int(amount))))
	}
	return toppedUp.In(r.Language, access.Label(account), progress.Tokens(int(amount))), errors.Join(err, tx.Spending().TopUp(account.Person, int(amount)))
}

// hasTokens is false once the person's budget for today is spent, or the installation's.
func hasTokens(a *agent.Agent, person store.Person) bool {
	left, err := store.Read(a.Store, func(tx *store.Tx) (int, error) {
		own, shared, err := a.Budgets(tx, person)
		return min(own, shared), err
	})
	return err != nil || left > 0
}

// blameBudget says which of the two budgets it was that ended a task or parked its jobs.
func blameBudget(tx *store.Tx, a *agent.Agent, person store.Person, end *store.End) error {
	own, shared, err := a.Budgets(tx, person)
	if shared >= own {
		return store.IgnoreDamage(err)
	}
	if end.Outcome == store.OverBudget {
		end.Outcome = store.AllSpent
	}
	if end.Parked != nil && end.Parked.Cause == store.OverBudget {
		end.Parked.Cause = store.AllSpent
	}
	return store.IgnoreDamage(err)
}
