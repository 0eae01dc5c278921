package plan

import (
	"context"
	"fmt"
	"strings"

	"deckhand/agent"
	"deckhand/internal/trim"
	"deckhand/store"
)

const maxPlanItems, maxPlanText = 30, 300

type planArguments struct {
	Items []struct {
		Text   string `json:"text"`
		Status string `json:"status" jsonschema:"todo, doing or done"`
	} `json:"items"`
}

// Models bring their own words for these.
var planStatuses = map[string]store.PlanStatus{
	"": store.PlanToDo, "todo": store.PlanToDo, "pending": store.PlanToDo, "open": store.PlanToDo, "notstarted": store.PlanToDo,
	"doing": store.PlanDoing, "inprogress": store.PlanDoing, "active": store.PlanDoing,
	"done": store.PlanDone, "completed": store.PlanDone, "complete": store.PlanDone,
}

func plan(_ context.Context, desk *agent.Desk, a planArguments) (store.Result, error) {
	if len(a.Items) == 0 || len(a.Items) > maxPlanItems {
		return store.Result{}, fmt.Errorf("a plan has 1 to %d items", maxPlanItems)
	}
	var items []store.PlanItem
	var page strings.Builder
	open := 0
	for _, given := range a.Items {
		status, known := planStatuses[strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(given.Status))]
		text := trim.OneLine(given.Text)
		if !known || text == "" || len([]rune(text)) > maxPlanText {
			return store.Result{}, fmt.Errorf("each item needs a text of at most %d characters, and a status of todo, doing or done", maxPlanText)
		}
		items = append(items, store.PlanItem{Text: text, Status: status})
		box := "x"
		if status != store.PlanDone {
			box, open = " ", open+1
		}
		fmt.Fprintf(&page, "- [%s] %s\n", box, text)
	}
	file, err := desk.Keep("todo.md", strings.NewReader(page.String()), int64(page.Len()))
	if err != nil {
		return store.Result{}, err
	}
	file.Replaces = true
	return store.Result{Text: fmt.Sprintf("The plan is in todo.md, with %d of %d items open.", open, len(items)), Plan: items, Saved: []store.File{file}}, nil
}

// Tool is plan.
var Tool = agent.NewTool("plan", "Set the whole checklist that the person sees, and todo.md.", plan).ForPerson()
