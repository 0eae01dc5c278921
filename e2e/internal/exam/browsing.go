package exam

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"deckhand/agent"
	"deckhand/e2e/internal/standin"
)

func browsingTasks(s *Site) []Task {
	return []Task{drawnPage(s), hiddenTab(s), quoteForm(s), pagedList(s), exportedReport(s), login(s), booking(s)}
}

// loads is a script that puts a server's reply in the element "out".
func loads(path string) string {
	return fmt.Sprintf("fetch('%s').then(r => r.text()).then(text => out.innerHTML = text)", path)
}

func drawnPage(s *Site) Task {
	containers := newDice("port").between(10000, 99999)
	s.file("/port/now", "text/plain", fmt.Appendf(nil, "Containers in the yard: %d", containers))
	url := s.page("/port", "Port dashboard", `<p id="out">Loading…</p><script>`+loads("/port/now")+"</script>")
	return Task{
		Name: "drawn-page", Question: "How many containers are in the yard, according to " + url + " ?", Want: whole(containers),
		solution: solution{lead: []step{call("fetch", args{"url": url})}, find: `in the yard: (\d+)`},
	}
}

func hiddenTab(s *Site) Task {
	d := newDice("winch")
	load := d.between(1000, 9999)
	s.file("/winch/1", "text/plain", fmt.Appendf(nil, "Shipping weight: %d kg", d.between(100, 999)))
	s.file("/winch/2", "text/plain", fmt.Appendf(nil, "Safe working load: %d kg", load))
	url := s.page("/winch", "Deck winch", fmt.Sprintf(`<button onclick="%s">Delivery</button> <button onclick="%s">Specifications</button>
<p id="out">A sturdy winch for small trawlers.</p>`, loads("/winch/1"), loads("/winch/2")))
	return Task{
		Name: "hidden-tab", Question: "What is the safe working load, in kg, of the winch at " + url + " ?", Want: whole(load),
		solution: byBrowser(url, `working load: (\d+)`, browse(click("Specifications"))),
	}
}

func quoteForm(s *Site) Task {
	price := func(fields ...string) int { return newDice(strings.Join(fields, "/")).between(10000, 99999) }
	url := s.page("/freight", "Freight calculator", `<form method="post"><label>Weight in kg <input name="kg"></label>
<label>Destination <select name="to"><option>Bergen<option>Reykjavik<option>Torshavn</select></label>
<label><input type="checkbox" name="chilled">Chilled</label> <button>Calculate</button></form>`)
	s.form("POST /freight", "Your price", func(r *http.Request) string {
		return "<p>Price: " + money(price(r.FormValue("kg"), r.FormValue("to"), r.FormValue("chilled"))) + " euros</p>"
	})
	return Task{
		Name: "quote-form", Question: "Use the calculator at " + url + " to price 340 kg of chilled freight to Torshavn.", Want: amount(price("340", "Torshavn", "on")),
		solution: byBrowser(url, `Price: ([\d.]+)`, browse(on("Weight in kg", "type", "340"), on("Destination", "select", "Torshavn"), click("Chilled"), click("Calculate"))),
	}
}

func pagedList(s *Site) Task {
	const pages = 5
	d := newDice("parts")
	var part string
	var stock int
	for page := 1; page <= pages; page++ {
		rows := "<table><tr><th>Part<th>In stock"
		for row := range 10 {
			name, units := d.code("PT"), d.between(1000, 9999)
			if rows += fmt.Sprintf("<tr><td>%s<td>%d", name, units); page == 4 && row == 6 {
				part, stock = name, units
			}
		}
		if rows += "</table>"; page < pages {
			rows += fmt.Sprintf(`<button onclick="%s">Next</button>`, loads(fmt.Sprint("/parts/", page+1)))
		}
		s.file(fmt.Sprint("/parts/", page), "text/plain", []byte(rows))
	}
	url, next := s.page("/parts", "Spare parts", `<div id="out"></div><script>`+loads("/parts/1")+"</script>"), browse(click("Next"))
	return Task{
		Name: "paged-list", Question: "How many of part " + part + " are in stock at " + url + " ?", Want: whole(stock),
		solution: byBrowser(url, part+`\D+(\d+)`, next, next, next),
	}
}

func exportedReport(s *Site) Task {
	report := func(quarter string) (text string, litres int) {
		d := newDice("bunkers " + quarter)
		text = "delivery,litres\n"
		for range 150 {
			delivered := d.between(200, 9000)
			text, litres = text+fmt.Sprintf("%s,%d\n", d.code("DL"), delivered), litres+delivered
		}
		return text, litres
	}
	url := s.page("/bunkers", "Fuel deliveries", `<form method="post"><label>Quarter <select name="quarter"><option>Q1<option>Q2<option>Q3<option>Q4</select></label>
<button>Export</button></form>`)
	s.HandleFunc("POST /bunkers", func(w http.ResponseWriter, r *http.Request) {
		text, _ := report(r.FormValue("quarter"))
		w.Header().Set("Content-Disposition", `attachment; filename="deliveries.csv"`)
		_, _ = w.Write([]byte(text))
	})
	_, litres := report("Q3")
	download := byBrowser(url, "", browse(on("Quarter", "select", "Q3"), on("Export", "download", "")))
	sum := byCode("answer = load_table('downloads/deliveries.csv').litres.sum()")
	return Task{
		Name: "download", Question: "Export the third quarter from " + url + " and tell me how many litres were delivered in it.", Want: whole(litres),
		solution: solution{lead: append(download.lead, sum.lead...), browser: download.browser, find: sum.find},
	}
}

func login(s *Site) Task {
	d := newDice("account")
	password, balance := d.code("bilge-pump-"), d.between(100000, 999999)
	url := s.page("/account", "Harbour dues", `<form method="post"><label>Email <input name="email"></label>
<label>Password <input type="password" name="password"></label> <button>Log in</button></form>`)
	s.form("POST /account", "Your account", func(r *http.Request) string {
		if r.FormValue("email") != "ada@example.com" || r.FormValue("password") != password {
			return `<p>Wrong email or password. <a href="/account">Try again</a></p>`
		}
		return "<p>Balance: " + money(balance) + " euros</p>"
	})
	var form string
	askPassword := func(seen string) standin.Reply {
		form = seen
		return browse(on("Password", "ask_password", ""))(seen)
	}
	logIn := func(seen string) standin.Reply {
		return browse(on("Email", "type", "ada@example.com"), on("Password", "type", agent.Placeholder.FindString(seen)), click("Log in"))(form)
	}
	return Task{
		Name: "login", Question: "Log in at " + url + " as ada@example.com and tell me my balance. I will give the password when the browser needs it.",
		Reply: password, Want: amount(balance), solution: byBrowser(url, `Balance: ([\d.]+)`, askPassword, logIn),
	}
}

// booking gives a reference for any order, but the right one only for the right order.
func booking(s *Site) Task {
	reference := func(berth, boat string) string { return newDice(berth + "/" + boat).code("BK") }
	table := "<table><tr><th>Berth<th>Longest boat<th>Shore power<th>Per night<th>"
	for i, berth := range []string{"10 m<td>yes<td>€21", "16 m<td>yes<td>€48", "15 m<td>no<td>€29", "14 m<td>yes<td>€37", "20 m<td>yes<td>€55"} {
		table += fmt.Sprintf(`<tr><td>%d<td>%s<td><a href="/marina/berth?n=%[1]d">Berth %[1]d</a>`, i+1, berth)
	}
	url := s.page("/marina", "Visitors' berths", table+"</table>")
	s.form("GET /marina/berth", "Take this berth", func(r *http.Request) string {
		n, _ := strconv.Atoi(r.FormValue("n"))
		return fmt.Sprintf(`<p>Berth %d</p><form method="post"><label>Boat name <input name="boat" required></label> <button>Place order</button></form>`, n)
	})
	s.form("POST /marina/berth", "Thank you", func(r *http.Request) string {
		return "<p>Reference: " + reference(r.FormValue("n"), r.FormValue("boat")) + "</p>"
	})
	return Task{
		Name: "booking", Question: "At " + url + " book the cheapest berth with shore power that fits my 13 m boat, Petrel. What is the booking's reference?",
		Want:     Answer(reference("4", "Petrel")),
		solution: byBrowser(url, `Reference: (\w+)`, browse(click("Berth 4")), browse(on("Boat name", "type", "Petrel")), browse(click("Place order"))),
	}
}
