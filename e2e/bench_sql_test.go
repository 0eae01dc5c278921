package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"deckhand/e2e/internal/standin"
	"deckhand/internal/postgrestest"
	"deckhand/sandbox"
)

const millionOrders = `CREATE TABLE orders AS SELECT
  n AS id, timestamptz '2020-01-01Z' + n * interval '97 seconds' AS placed, (ARRAY['North', 'South', 'East', 'West'])[1 + n % 4] AS region,
  'Customer ' || abs(hashint4(n)) % 50000 AS customer, NULLIF(n % 500, 0) AS units, (abs(hashint4(-n)) % 100000 / 100.0)::numeric(10,2) AS price
FROM generate_series(1, 1000000) n;
VACUUM ANALYZE orders`

// BenchmarkMillionRows times the way from the model's call of sql to a DataFrame that it has summed, through a running gateway.
// The baseline is psql's \copy to a file on this machine, plus read_csv in a warm kernel. It is spared moving the file
// into the sandbox, and reads the times as text.
func BenchmarkMillionRows(b *testing.B) {
	const rounds, sums = 3, "print(len(df), f'{df.price.sum():.2f}')"
	db := postgrestest.New(b, millionOrders)
	want := strings.Replace(db.Exec("SELECT count(*), sum(price) FROM orders"), "|", " ", 1)
	s := serverFor(b, standin.NewTelegram(b), plays{
		"warm": {python(oneLiner), reports},
		"go":   {queries("SELECT * FROM orders"), loads(sums), reports},
	}.script)
	s.setDatabases(args{"shop": args{"url": db.URL(db.Reader)}})
	ada := s.start().dm("ada")
	sendAndSee(ada, "warm", "Result: 6")

	var ours, calls, copies, reads timings
	file := filepath.Join(b.TempDir(), "orders.csv")
	use(newManager(b, time.Hour, 1, nil), "baseline", func(box *sandbox.Box) {
		cell(box, oneLiner)
		for round := range rounds {
			copies.time(b, "", func() string {
				return string(must(db.Psql(db.Reader, "-c", fmt.Sprintf(`\copy (SELECT * FROM orders) TO '%s' CSV HEADER`, file)).Output()))
			})
			if round == 0 {
				content := must(os.Open(file))
				defer content.Close()
				must(0, box.Files.Write(b.Context(), "/workspace/bench/orders.csv", content))
			}
			reads.time(b, want, func() string { return cell(box, "df = pd.read_csv('orders.csv')\n"+sums) })

			ada.send("go")
			seeTimes(b, ada, "Result: "+want, round+1)
			requests := s.model.Requests()
			asked, loaded, summed := requests[len(requests)-3], requests[len(requests)-2], requests[len(requests)-1]
			ours, calls = append(ours, summed.Received.Sub(asked.Received)), append(calls, loaded.Received.Sub(asked.Received))
		}
	})
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.milliseconds(), "ms/dataframe")
	b.ReportMetric(calls.milliseconds(), "ms/sql-call")
	b.ReportMetric(copies.milliseconds(), "ms/psql-copy")
	b.ReportMetric(reads.milliseconds(), "ms/read_csv")
	b.ReportMetric(ours.milliseconds()/(copies.milliseconds()+reads.milliseconds()), "times-as-long")
	b.ReportMetric(memoryOf(s.process, "VmHWM"), "MB/peak-resident")
}
