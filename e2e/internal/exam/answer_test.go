package exam

import "testing"

func TestOnlyTheAnswerAlonePasses(t *testing.T) {
	for _, c := range []struct {
		want       Answer
		pass, fail []string
	}{
		{
			"1234.50",
			[]string{"Of 80 rows, 3 were left out.\n\n**Answer:** $1,234.50.", "In 2025 it was 1234.5", "Answer: 9\nAnswer: 1234.4999", "Answer: €1234.5M [1](http://127.0.0.2/7)"},
			[]string{"", "Answer:", "Answer: 2025", "Answer: 1234.51", "Answer: 11234.50", "Answer: -$1234.50", "Answer: −1234.5", "1234.50 or 99", "1234.50\nAnswer: unknown"},
		},
		{"-731", []string{"**Answer:**\n\n-731\n\n2 quotes checked", "answer: **−731** kWh", "Answer: –731kWh"}, []string{"Answer: 731", "Answer:\n-731\n-732", "Answer: -731.4"}},
		{unknown, []string{"There are no costs, only 40 prices.\n\nAnswer: **Unknown**"}, []string{"Answer: 0", "Answer: unknown, or 12", "It is unknown.\nAnswer: none"}},
		{"CU48213", []string{"Answer: `CU48213`, with 12 orders"}, []string{"Answer: CU482130", "Answer: CU48213, CU11111", "Answer: 48213"}},
	} {
		task := Task{Question: "What was it in 2025?", Want: c.want}
		for verdict, replies := range map[bool][]string{true: c.pass, false: c.fail} {
			for _, reply := range replies {
				if task.Passes(reply) != verdict {
					t.Errorf("for %s, %q passes: %t", c.want, reply, !verdict)
				}
			}
		}
	}
}

func TestEveryTaskCanBePassedAndFailed(t *testing.T) {
	tasks, _ := New("http://127.0.0.2:1")
	for _, task := range tasks {
		right, wrong := "Answer: "+string(task.Want), task.Want.nearMiss()
		if !task.Passes(right) || task.Passes("Answer: "+wrong) || task.Passes(right+" or "+wrong) || task.GivenAwayBy(task.Question) || len(task.Want) < 3 {
			t.Errorf("%s, whose answer is %s, is no test", task.Name, task.Want)
		}
	}
}
