package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

	"deckhand/internal/async"
	"deckhand/store"
)

// Transcribe returns the words in a recording, and what they cost. Servers tell its format by the name.
func (c *Client) Transcribe(ctx context.Context, name, path string) (string, store.Usage, error) {
	const tries = 3
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	for try := 1; ; try++ {
		recording, err := os.Open(path)
		if err != nil {
			return "", store.Usage{}, err
		}
		began := time.Now()
		var body bytes.Buffer // go-openai's type has no field for the usage
		heard, err := c.api.CreateTranscription(context.WithValue(ctx, copyKey{}, &body), openai.AudioRequest{Model: c.config.Name, FilePath: name, Reader: recording})
		if _ = recording.Close(); err == nil {
			used := transcriptionUsage(body.Bytes(), heard.Text)
			used.Cost = c.config.Price.of(used)
			c.config.Meter.ModelAnswered(c.config.Name, used, time.Since(began))
			return strings.TrimSpace(heard.Text), used, nil
		}
		failed := c.classify(err, false)
		c.config.Meter.ModelFailed(c.config.Name, failed.outcome)
		if failed.outcome != store.ModelDown || try == tries {
			return "", store.Usage{}, fmt.Errorf("transcribing: %w", failed.modelError())
		}
		if !async.Sleep(ctx, max(failed.wait, c.firstWait<<try), nil) {
			return "", store.Usage{}, ctx.Err()
		}
	}
}

// transcriptionUsage estimates the tokens where a server counts in seconds, as Whisper does, or not at all.
func transcriptionUsage(body []byte, words string) store.Usage {
	const tokensPerSecond, bytesPerToken = 10, 4
	var reported struct {
		Usage struct {
			Input   int `json:"input_tokens"`
			Output  int `json:"output_tokens"`
			Seconds float64
		}
	}
	_ = json.Unmarshal(body, &reported) // what it lacks is estimated
	u := reported.Usage
	output := cmp.Or(plausible(u.Output), len(words)/bytesPerToken+1)
	return store.Usage{Input: cmp.Or(plausible(u.Input), plausible(int(u.Seconds*tokensPerSecond)), output), Output: output}
}
