package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"deckhand/bot"
	"deckhand/bot/chat"
	"deckhand/bot/slack"
	"deckhand/bot/telegram"
	"deckhand/internal/logs"
	"deckhand/store"
)

// adapter is a chat platform that has a token.
type adapter interface {
	chat.Listener
	Check(ctx context.Context) (summary string, err error)
}

func (s *settings) adapters() (adapters []adapter, err error) {
	if (s.slackBotToken == "") != (s.slackAppToken == "") {
		err = errors.New("Slack takes two tokens: SLACK_BOT_TOKEN (xoxb-…) and SLACK_APP_TOKEN (xapp-…)")
	} else if s.slackBotToken != "" {
		adapters = append(adapters, slack.New(slack.Config{BotToken: s.slackBotToken, AppToken: s.slackAppToken, APIURL: s.slackURL}))
	}
	if s.telegramToken != "" {
		adapters = append(adapters, telegram.New(telegram.Config{Token: s.telegramToken, APIURL: s.telegramURL}))
	}
	return adapters, err
}

// inviter is a platform that has links which send the bot a message.
type inviter interface {
	Invitation(ctx context.Context, code string) (link string, err error)
}

// invite tells the operator how to become the first admin. The code is a secret, so it is not in the log.
func invite(ctx context.Context, code string, adapters []adapter) {
	fmt.Printf("This bot has no admin yet. To become one, send it this code in a private chat: %s\n", code)
	for _, a := range adapters {
		if platform, ok := a.(inviter); ok {
			if link, err := platform.Invitation(ctx, code); err == nil { // a failure is the listener's to report
				fmt.Println("Or open this link, and press Start:", link)
			}
		}
	}
}

type serveCommand struct{}

func (serveCommand) Run(ctx context.Context, s *settings) error {
	slog.SetDefault(logs.New(os.Stderr, s.ops.log))
	if err := serve(ctx, s); err != nil { // its last words land in the same log
		return errors.New(s.ops.log.Redactor.Replace(err.Error()))
	}
	return nil
}

func serve(ctx context.Context, s *settings) error {
	adapters, err := s.adapters()
	if err != nil {
		return err
	}
	if len(adapters) == 0 {
		return errors.New("no platform has a token: set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or TELEGRAM_BOT_TOKEN; `deckhand chat` needs none")
	}
	st, err := store.Open(s.dataDir)
	if errors.Is(err, store.ErrBusy) {
		return fmt.Errorf("%w; stop that one, or give this one another DECKHAND_DATA_DIR", err)
	} else if err != nil {
		return err
	}
	defer func() { _ = st.Close() }()
	g, err := openGateway(ctx, s, st)
	if err != nil {
		return err
	}
	defer g.close()
	defer g.offerBackups(ctx)()
	if g.site, err = s.site.openSite(); err != nil {
		return err
	}
	private, err := siteSettings{listen: s.ops.metricsListen}.open("DECKHAND_METRICS_LISTEN")
	if err != nil {
		return err
	}
	defer private.close()

	config := bot.Config{Access: s.access, Retention: s.retention}
	for _, a := range adapters {
		config.Platforms = append(config.Platforms, a)
	}
	core, err := g.startBot(config, private)
	if err != nil {
		return err
	}
	defer core.Close()
	if code := core.AdminCode(); code != "" {
		go invite(ctx, code, adapters)
	}
	// From the signal on, and not from when a platform that hangs lets go.
	finished := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(finished)
		slog.Info("shutting down", "tasks_may_finish_for", finishTime, "exits_within", shutdownTime)
		core.Finish(finishTime)
	})
	err = listen(ctx, core, adapters)
	if !stop() {
		<-finished
	}
	return err
}

// listen fails on a token that never worked. One that is revoked later takes
// down only its own platform, unless that is the last.
func listen(ctx context.Context, core *bot.Bot, adapters []adapter) error {
	group, ctx := errgroup.WithContext(ctx)
	var ended atomic.Int32
	for _, a := range adapters {
		group.Go(func() error {
			name, err := a.Traits().Name, a.Listen(ctx, core)
			if ctx.Err() != nil {
				return nil
			}
			if int(ended.Add(1)) == len(adapters) || !core.Health(name).Worked {
				return fmt.Errorf("%s: %w", name, err)
			}
			core.Report(name, err)
			return nil
		})
	}
	return group.Wait()
}
