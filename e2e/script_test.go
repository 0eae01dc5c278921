package e2e

import (
	"bytes"
	"image/png"
	"os"
	"strings"
	"testing"

	"deckhand/e2e/internal/standin"
)

type (
	// move is what the model does at one step.
	move func(standin.Request) standin.Reply
	// plays holds, for each thing that a person may say, the model's moves from then on.
	plays map[string][]move
	args  map[string]any
)

func (p plays) script(request standin.Request) standin.Reply { return standin.Play(p, request) }

func reply(r standin.Reply) move { return func(standin.Request) standin.Reply { return r } }

func says(text string) move { return reply(standin.Say(text)) }

func calls(tool string, arguments any) move { return reply(standin.Call(tool, arguments)) }

func python(code string) move { return calls("python", args{"code": code}) }

func shell(command string) move { return calls("shell", args{"command": command}) }

// reports answers with the last tool result, so that a test sees only what really ran.
func reports(request standin.Request) standin.Reply {
	return standin.Say("Result: " + request.LastToolText())
}

// results returns the tool results in the model's latest request.
func (i *install) results() (texts []string) {
	requests := i.model.Requests()
	for _, message := range requests[len(requests)-1].Messages {
		if message.Role == "tool" {
			texts = append(texts, message.Text)
		}
	}
	return texts
}

const (
	sampleTask  = "What is the total revenue? Chart it by region."
	sampleTotal = "29021.60"
)

func sampleCSV() standin.File {
	return standin.File{Name: "sales.csv", Data: must(os.ReadFile("../examples/sales.csv"))}
}

// sampleMoves fail once, as models do, and mend the mistake.
var sampleMoves = []move{
	calls("python", args{"title": "Loading the sales", "code": "df = pd.read_csv('sales.csv')\ndf['Revenue'].sum()"}),
	func(request standin.Request) standin.Reply {
		if !strings.Contains(request.LastToolText(), "KeyError: 'Revenue'") {
			return standin.Say("The error did not reach me: " + request.LastToolText())
		}
		return standin.Call("python", args{"title": "Charting revenue by region", "code": `import matplotlib.pyplot as plt
df.groupby('region')['revenue'].sum().plot.bar(title='Revenue by region')
plt.savefig('outputs/chart.png')
plt.show()
print(f"{df['revenue'].sum():.2f}")`})
	},
	func(request standin.Request) standin.Reply {
		total, _, _ := strings.Cut(request.LastToolText(), "\n")
		return standin.Say("Total revenue is **" + total + "**.")
	},
}

func wantChart(tb testing.TB, data []byte) {
	tb.Helper()
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		tb.Fatalf("not a PNG: %v", err)
	}
	coloured := 0
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if r, _, b, _ := picture.At(x, y).RGBA(); r != b {
				coloured++
			}
		}
	}
	if coloured < 1000 {
		tb.Errorf("the chart has %d coloured pixels, so nothing was drawn", coloured)
	}
}
