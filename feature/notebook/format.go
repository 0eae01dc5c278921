package notebook

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// cell is one cell of a notebook.
type cell struct {
	isCode, isFolded bool
	source           string
	// output and pictures are what the cell gave in the conversation.
	output   string
	pictures []picture
}

// picture is an image file on this host.
type picture struct{ mediaType, path string }

type object = map[string]any

const notebookStart = `{"nbformat": 4, "nbformat_minor": 5,
"metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}, "language_info": {"name": "python"}},
"cells": [
`

// writeNotebook writes nbformat 4.5 cell by cell, so that only one cell's pictures are in memory at a time.
func writeNotebook(to io.Writer, cells []cell) error {
	w := bufio.NewWriter(to) // it keeps its first error for Flush
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	before := notebookStart
	for i, c := range cells {
		_, _ = w.WriteString(before)
		fields, err := c.fields(fmt.Sprint("cell-", i+1))
		if err = cmp.Or(err, encoder.Encode(fields)); err != nil {
			return err
		}
		before = ","
	}
	_, _ = w.WriteString("]}\n")
	return w.Flush()
}

func (c cell) fields(id string) (object, error) {
	fields := object{"id": id, "cell_type": "markdown", "metadata": object{}, "source": lines(c.source)}
	if !c.isCode {
		return fields, nil
	}
	if c.isFolded {
		fields["metadata"] = object{"jupyter": object{"source_hidden": true}, "cellView": "form", "tags": []string{"set-up"}}
	}
	outputs := []object{}
	if c.output != "" {
		outputs = append(outputs, object{"output_type": "stream", "name": "stdout", "text": lines(c.output + "\n")})
	}
	for _, p := range c.pictures {
		content, err := os.ReadFile(p.path)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, object{"output_type": "display_data", "metadata": object{}, "data": object{"text/plain": "A chart", p.mediaType: content}})
	}
	fields["cell_type"], fields["execution_count"], fields["outputs"] = "code", nil, outputs
	return fields, nil
}

func lines(text string) []string { return slices.AppendSeq([]string{}, strings.Lines(text)) }
