// Package exam holds the tasks of `make eval`: their files, their site, their
// answers and a reference solution for each. Answers are computed from data
// that is generated from fixed seeds, so every run sets the same paper.
package exam

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"deckhand/e2e/internal/standin"
)

// Categories are in the order in which they take turns.
var Categories = []string{"analysis", "files", "browsing", "research", "databases"}

// Task is one thing that a person asks for.
type Task struct {
	Name, Category, Question string
	Files                    []standin.File
	Database                 *Database
	// Reply is what the person says to any question.
	Reply string
	Want  Answer

	solution solution
}

// answerLine shows no placeholder, since small models send one back as their answer.
const answerLine = ` When you have found it, put the answer alone on your reply's last line, after "Answer:".`

// New sets the paper for a site that will be served at a URL. The categories
// take turns, each from easy to hard, so that a run cut short samples them all.
func New(url string) ([]Task, *Site) {
	site := newSite(url)
	groups := [][]Task{analysisTasks(), fileTasks(), browsingTasks(site), researchTasks(site), databaseTasks()}
	var tasks []Task
	for round := 0; slices.ContainsFunc(groups, func(group []Task) bool { return round < len(group) }); round++ {
		for i, group := range groups {
			if round < len(group) {
				task := group[round]
				task.Category, task.Question = Categories[i], task.Question+answerLine
				if task.Reply == "" {
					task.Reply = "yes"
				}
				tasks = append(tasks, task)
			}
		}
	}
	return tasks, site
}

// dice are seeded by a name, so that a new task changes no other's data.
type dice struct{ *rand.Rand }

func newDice(name string) dice {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name))
	return dice{rand.New(rand.NewPCG(hash.Sum64(), 0))}
}

func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d dice) code(prefix string) string { return fmt.Sprint(prefix, d.between(10000, 99999)) }

func money(cents int) string { return fmt.Sprintf("%.2f", float64(cents)/100) }
