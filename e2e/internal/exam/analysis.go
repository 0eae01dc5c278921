package exam

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"deckhand/e2e/internal/standin"
)

var newYear = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

func analysisTasks() []Task {
	return append(orderTasks(), latestStatus(), slope(), sessions(), stockValue())
}

func textFile(name string, lines []string) []standin.File {
	return []standin.File{{Name: name, Data: []byte(strings.Join(lines, "\n") + "\n")}}
}

func orderTasks() []Task {
	d := newDice("orders")
	segments, customerLines := map[string]string{}, []string{"customer,segment"}
	for len(segments) < 200 {
		segments[d.code("CU")] = d.pick("Retail", "Wholesale", "Public")
	}
	customers := slices.Sorted(maps.Keys(segments))
	for _, customer := range customers {
		customerLines = append(customerLines, customer+","+segments[customer])
	}
	lines, spent := []string{"date,customer,region,revenue"}, map[string]int{}
	var north, wholesale, rise int
	var months [12]int
	for range 2000 {
		day, customer := newYear.AddDate(0, 0, d.IntN(365)), d.pick(customers...)
		region, cents := d.pick("North", "South", "East", "West"), d.between(500, 90000)
		lines = append(lines, strings.Join([]string{day.Format(time.DateOnly), customer, region, money(cents)}, ","))
		spent[customer] += cents
		months[day.Month()-1] += cents
		if region == "North" {
			north += cents
		}
		if segments[customer] == "Wholesale" && day.Month() > time.June {
			wholesale += cents
		}
	}
	for month := 1; month < len(months); month++ {
		rise = max(rise, months[month]-months[month-1])
	}
	orders, load := textFile("orders.csv", lines), "df = load_table('orders.csv')\n"
	return []Task{{
		Name: "region-total", Question: "What is the total revenue of the North region, to the cent?", Files: orders, Want: amount(north),
		solution: byCode(load + "answer = df[df.region == 'North'].revenue.sum()"),
	}, {
		Name: "best-customer", Question: "Which customer brought the most revenue in total?", Files: orders,
		Want:     Answer(slices.MaxFunc(customers, func(a, b string) int { return spent[a] - spent[b] })),
		solution: byCode(load + "answer = df.groupby('customer').revenue.sum().idxmax()"),
	}, {
		Name: "monthly-rise", Question: "What was the largest rise in total revenue from one month to the next, to the cent?", Files: orders, Want: amount(rise),
		solution: byCode(load + "answer = df.groupby(df.date.dt.month).revenue.sum().diff().max()"),
	}, {
		Name: "join", Question: "How much revenue came from Wholesale customers from July onward, to the cent?",
		Files: slices.Concat(orders, textFile("customers.csv", customerLines)), Want: amount(wholesale),
		solution: byCode(load + "df = df.merge(load_table('customers.csv'))\nanswer = df[(df.segment == 'Wholesale') & (df.date.dt.month > 6)].revenue.sum()"),
	}}
}

func latestStatus() Task {
	d, settled := newDice("payments"), 0
	var lines []string
	for payment := range 600 {
		cents, at, status := d.between(1000, 50000), newYear.Add(time.Duration(d.IntN(9000))*time.Minute), ""
		for range d.between(1, 4) {
			at, status = at.Add(time.Duration(d.between(1, 900))*time.Minute), d.pick("pending", "settled", "settled", "refunded")
			lines = append(lines, fmt.Sprintf("P%04d,%s,%s,%s", payment, at.Format(time.DateTime), status, money(cents)))
		}
		if status == "settled" {
			settled += cents
		}
	}
	d.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	return Task{
		Name: "latest-status", Question: "Each row is an update to a payment. What is the total amount of the payments whose latest status is settled, to the cent?",
		Files: textFile("payments.csv", slices.Insert(lines, 0, "payment,updated,status,amount")), Want: amount(settled),
		solution: byCode("df = load_table('payments.csv').sort_values('updated').groupby('payment').last()\nanswer = df[df.status == 'settled'].amount.sum()"),
	}
}

func slope() Task {
	d, lines := newDice("heating"), []string{"day,temperature,kwh"}
	var n, sumX, sumY, sumXX, sumXY float64
	for day := range 365 {
		x := float64(d.between(-80, 220)) / 10
		y := float64(int(4000-137*x) + d.between(-400, 400))
		if d.IntN(15) == 0 {
			y = 0
		} else {
			n, sumX, sumY, sumXX, sumXY = n+1, sumX+x, sumY+y, sumXX+x*x, sumXY+x*y
		}
		lines = append(lines, fmt.Sprintf("%s,%.1f,%.0f", newYear.AddDate(0, 0, day).Format(time.DateOnly), x, y))
	}
	return Task{
		Name: "slope", Question: "A reading of zero means that the meter was off. Leaving those out, what is the least-squares slope of kwh on temperature, to two decimals?",
		Files: textFile("heating.csv", lines), Want: Answer(fmt.Sprintf("%.2f", (n*sumXY-sumX*sumY)/(n*sumXX-sumX*sumX))),
		solution: byCode("import numpy\ndf = load_table('heating.csv').query('kwh > 0')\nanswer = numpy.polyfit(df.temperature.astype(float), df.kwh.astype(float), 1)[0]"),
	}
}

func sessions() Task {
	d, count := newDice("clicks"), 0
	var lines []string
	for visitor := range 90 {
		at := newYear
		for click := range d.between(5, 60) {
			gap := d.between(1, 45)
			if at = at.Add(time.Duration(gap) * time.Minute); click == 0 || gap > 30 {
				count++
			}
			lines = append(lines, fmt.Sprintf("%s,V%02d", at.Format(time.DateTime), visitor))
		}
	}
	slices.Sort(lines)
	return Task{
		Name: "sessions", Question: "A visitor's session ends when more than 30 minutes pass without a click of theirs. How many sessions are there in all?",
		Files: textFile("clicks.csv", slices.Insert(lines, 0, "time,visitor")), Want: whole(count),
		solution: byCode("gaps = load_table('clicks.csv').groupby('visitor').time.diff()\nanswer = (gaps.isna() | (gaps > pd.Timedelta('30min'))).sum()"),
	}
}

func stockValue() Task {
	d, lines := newDice("stock"), []string{"date,item,movement,units,unit_price"}
	// shelves hold the cost of each unit, oldest first.
	shelves, value := map[string][]int{}, 0
	for day := range 300 {
		item, movement, units, cents := d.pick("rope", "chain", "paint"), "buy", d.between(5, 60), d.between(800, 1900)
		if d.IntN(5) < 2 && units <= len(shelves[item]) {
			movement, shelves[item], cents = "sell", shelves[item][units:], cents*2
		} else {
			shelves[item] = append(shelves[item], slices.Repeat([]int{cents}, units)...)
		}
		lines = append(lines, fmt.Sprintf("%s,%s,%s,%d,%s", newYear.AddDate(0, 0, day).Format(time.DateOnly), item, movement, units, money(cents)))
	}
	for _, cents := range slices.Concat(slices.Collect(maps.Values(shelves))...) {
		value += cents
	}
	return Task{
		Name: "fifo", Question: "Each item is sold first in, first out. What did the stock that is left at the end cost us, to the cent?",
		Files: textFile("stock.csv", lines), Want: amount(value),
		solution: byCode(`answer = 0.0
for _, rows in load_table('stock.csv').groupby('item'):
    bought = rows[rows.movement == 'buy']
    answer += bought.unit_price.repeat(bought.units).iloc[rows[rows.movement == 'sell'].units.sum():].sum()`),
	}
}
