package notebook

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// cell is one cell of a notebook in nbformat 4.5.
type cell struct {
	isCode bool
	source string
	// payload, if set, folds the cell, and is written as base64 where the source has payloadMark.
	payload func(io.Writer) error
	// output and pictures are what the cell gave in the conversation.
	output   string
	pictures []picture
}

const payloadMark = "PAYLOAD"

// picture is an image file on this host.
type picture struct{ mediaType, path string }

func (p picture) write(w io.Writer) error {
	file, err := os.Open(p.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	_, err = io.Copy(w, file)
	return err
}

// writeNotebook writes the JSON piece by piece, so that no file has to be held in memory.
func writeNotebook(to io.Writer, cells []cell) error {
	w := bufio.NewWriter(to) // it keeps its first error for Flush
	put(w, `{"nbformat": 4, "nbformat_minor": 5,`, "\n",
		`"metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}, "language_info": {"name": "python"}},`, "\n",
		`"cells": [`)
	for i, c := range cells {
		if i > 0 {
			put(w, ",")
		}
		put(w, fmt.Sprintf("\n"+`{"id": "cell-%d", `, i+1))
		if err := c.write(w); err != nil {
			return err
		}
		put(w, "}")
	}
	put(w, "\n]}\n")
	return w.Flush()
}

func (c cell) write(w *bufio.Writer) error {
	if !c.isCode {
		put(w, `"cell_type": "markdown", "metadata": {}, "source": `, lines(c.source))
		return nil
	}
	put(w, `"cell_type": "code", "execution_count": null, `)
	if c.payload == nil {
		put(w, `"metadata": {}, "source": `, lines(c.source))
	} else {
		before, after, _ := strings.Cut(toJSON(c.source), payloadMark)
		put(w, `"metadata": {"jupyter": {"source_hidden": true}, "cellView": "form", "tags": ["set-up"]}, "source": `, before)
		if err := inBase64(w, c.payload); err != nil {
			return err
		}
		put(w, after)
	}

	put(w, `, "outputs": [`)
	separator := ""
	if c.output != "" {
		put(w, `{"output_type": "stream", "name": "stdout", "text": `, lines(c.output+"\n"), "}")
		separator = ", "
	}
	for _, p := range c.pictures {
		put(w, separator, `{"output_type": "display_data", "metadata": {}, "data": {"text/plain": "A chart", `, toJSON(p.mediaType), `: "`)
		if err := inBase64(w, p.write); err != nil {
			return err
		}
		put(w, `"}}`)
		separator = ", "
	}
	put(w, "]")
	return nil
}

func put(w *bufio.Writer, pieces ...string) {
	for _, piece := range pieces {
		_, _ = w.WriteString(piece)
	}
}

func inBase64(w io.Writer, write func(io.Writer) error) error {
	encoder := base64.NewEncoder(base64.StdEncoding, w)
	if err := write(encoder); err != nil {
		return err
	}
	return encoder.Close()
}

func lines(text string) string {
	return toJSON(slices.AppendSeq([]string{}, strings.Lines(text)))
}

func toJSON[T string | []string](value T) string {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings can always be encoded
	return strings.TrimSuffix(encoded.String(), "\n")
}
