// Package model talks to any endpoint that speaks OpenAI's Chat Completions.
package model

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sashabaranov/go-openai"

	"deckhand/agent"
	"deckhand/store"
)

const (
	usualTries  = 6
	usualWindow = 128_000
	// maxWait is the longest Retry-After that is worth keeping a person waiting for.
	maxWait = 2 * time.Minute
)

// Config names a model at an endpoint.
type Config struct {
	// An empty BaseURL is OpenAI's.
	BaseURL, APIKey, Name string
	// Tries, if set, replaces the usual number of tries at each call.
	Tries int
	// Window, if set, replaces the server's figure.
	Window int
}

// Client is an [agent.Model].
type Client struct {
	config Config
	api    *openai.Client
	// firstWait doubles with each retry.
	firstWait time.Duration
	// A model on a CPU can read for minutes before its first word; one that goes quiet after that has stalled.
	firstSilence, laterSilence time.Duration

	// What the endpoint has refused, and so is not asked again.
	blind, reasoningOff atomic.Bool
	pace                pace
}

// New makes no request.
func New(config Config) *Client {
	config.Tries = cmp.Or(config.Tries, usualTries)
	options := openai.DefaultConfig(config.APIKey)
	if config.BaseURL != "" {
		options.BaseURL = strings.TrimRight(config.BaseURL, "/")
	}
	options.HTTPClient = newTransport()
	return &Client{
		config: config, api: openai.NewClientWithConfig(options),
		firstWait: 500 * time.Millisecond, firstSilence: 10 * time.Minute, laterSilence: 5 * time.Minute,
	}
}

// Models returns the names that the endpoint offers, sorted.
func (c *Client) Models(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	list, err := c.api.ListModels(ctx)
	if err != nil {
		return nil, c.failure(classify(err, false))
	}
	var names []string
	for _, model := range list.Models {
		names = append(names, model.ID)
	}
	slices.Sort(names)
	return names, nil
}

// Window implements [agent.Model].
func (c *Client) Window(context.Context) int { return cmp.Or(c.config.Window, usualWindow) }

// Blind reports whether the endpoint has refused an image.
func (c *Client) Blind() bool { return c.blind.Load() }

// Complete implements [agent.Model].
func (c *Client) Complete(ctx context.Context, request agent.Request) (*store.Reply, error) {
	hasImages := slices.ContainsFunc(request.Turns, func(turn agent.Turn) bool { return len(turn.Images) > 0 })
	if hasImages && c.blind.Load() {
		return nil, &agent.ModelError{Outcome: store.ModelRefused, Cause: agent.ErrNoImages}
	}
	served := c.pace.served()
	for try := 1; ; try++ {
		if err := c.pace.enter(ctx, request.Bulk); err != nil {
			return nil, err
		}
		reply, err := c.stream(ctx, request)
		if err == nil || ctx.Err() != nil {
			if c.pace.leave(request.Bulk, err == nil, 0); err != nil {
				return nil, ctx.Err()
			}
			return reply, nil
		}
		fault := classify(err, hasImages)
		if fault.blind {
			c.blind.Store(true)
		}
		// A worker has not used up a try by losing its turn to others.
		if before := served; fault.limited && request.Bulk {
			if served = c.pace.served(); served > before {
				try = 1
			}
		}
		backOff := c.firstWait << (try - 1)
		wait := max(fault.wait, backOff+rand.N(backOff/4))
		retry := fault.outcome == store.ModelDown && try < c.config.Tries && fault.wait <= maxWait
		var shared time.Duration
		if retry && fault.limited {
			shared = wait
		}
		c.pace.leave(request.Bulk, false, shared)
		// Some models take tools on this API only with their reasoning off.
		if toolsNeedReasoningOff(err) && try < c.config.Tries && !c.reasoningOff.Swap(true) {
			continue
		}
		if !retry {
			return nil, c.failure(fault)
		}
		slog.Warn("retrying a model call", "in", wait.Round(time.Millisecond), "error", c.failure(fault).Cause)
		select {
		case <-time.After(wait - shared): // the rest is waited in line
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *Client) failure(f fault) *agent.ModelError {
	text := f.cause.Error()
	if len(c.config.APIKey) >= 8 { // some servers quote a key that they refuse
		text = strings.ReplaceAll(text, c.config.APIKey, "[key]")
	}
	cause := errors.New(text)
	if f.images {
		cause = errors.Join(agent.ErrNoImages, cause)
	}
	return &agent.ModelError{Outcome: f.outcome, Cause: cause}
}
