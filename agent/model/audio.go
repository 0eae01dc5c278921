package model

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

	"deckhand/store"
)

// Transcribe returns the words in a recording. Servers tell its format by the name.
func (c *Client) Transcribe(ctx context.Context, name, path string) (string, error) {
	const tries = 3
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	for try := 1; ; try++ {
		recording, err := os.Open(path)
		if err != nil {
			return "", err
		}
		began := time.Now()
		heard, err := c.api.CreateTranscription(ctx, openai.AudioRequest{Model: c.config.Name, FilePath: name, Reader: recording})
		if _ = recording.Close(); err == nil {
			c.config.Meter.ModelAnswered(c.config.Name, store.Usage{}, time.Since(began))
			return strings.TrimSpace(heard.Text), nil
		}
		failed := c.classify(err, false)
		c.config.Meter.ModelFailed(c.config.Name, failed.outcome)
		if failed.outcome != store.ModelDown || try == tries {
			return "", fmt.Errorf("transcribing: %w", failed.modelError())
		}
		select {
		case <-time.After(max(failed.wait, c.firstWait<<try)):
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}
