package exam

import (
	"fmt"
	"strings"

	"deckhand/e2e/internal/standin"
)

// firm is invented, so that no model can know of it.
type firm struct {
	name, path string
	staff      int
	// revenue is in thousands of euros.
	revenue int
}

func publishFirms(s *Site) (firms []firm) {
	d := newDice("firms")
	names := strings.Fields("Aldervik Brannock Corvane Dunmarra Eskholt Farrowby Gullmere Harnessa Ivarsund Jessock Kelmora Lorrimar Morvath Norlack Ossery Pellwick")
	for i, name := range names {
		f := firm{name + " Marine", "/firms/" + strings.ToLower(name), d.between(1000, 9999), d.between(100, 999) * 100}
		revenue := fmt.Sprintf("%d thousand", f.revenue)
		if i%3 != 0 {
			revenue = fmt.Sprintf("%.1f million", float64(f.revenue)/1000)
		}
		owner := "It is independent."
		if i%4 == 1 {
			owner = "It is owned by " + names[(i+6)%len(names)] + " Marine."
		}
		s.article(f.path, f.name+": company profile", f.name+" builds and repairs working boats.", fmt.Sprintf(
			"<p>Founded in %d, it employs %d people. %s</p><p>Its revenue in 2025 was %s euros, after %d million in 2024.</p>",
			d.between(1890, 1990), f.staff, owner, revenue, d.between(10, 99)))
		firms = append(firms, f)
	}
	return firms
}

func search(query string) step { return call("search", args{"query": query}) }

// byProfiles reads each firm's profile, and then has Python go over the saved pages.
func byProfiles(first []step, names []string, code string) solution {
	for _, name := range names {
		first = append(first, search(name), follow(`/firms/`+strings.ToLower(strings.Fields(name)[0])))
	}
	s := byCode("import glob, re\nprofiles = [open(name).read() for name in glob.glob('web/*.md') if 'Founded in' in open(name).read()]\n" + code)
	s.lead = append(first, s.lead...)
	return s
}

func researchTasks(s *Site) []Task {
	const staff = `employs (\d+)`
	firms := publishFirms(s)
	return []Task{{
		Name: "one-fact", Question: "Search the web: how many people does Corvane Marine employ?", Want: whole(firms[2].staff),
		solution: solution{lead: []step{search("Corvane Marine"), follow(`/firms/\w+`)}, find: staff},
	}, {
		Name: "two-hops", Question: "Search the web: how many people work for the company that owns Farrowby Marine?", Want: whole(firms[11].staff),
		solution: solution{lead: []step{search("Farrowby Marine"), follow(`/firms/\w+`), searchForOwner, follow(`/firms/\w+`)}, find: staff},
	}, correction(s), annualReport(s), {
		Name: "four-firms", Question: "Search the web: how many people do Aldervik Marine, Eskholt Marine, Kelmora Marine and Ossery Marine employ between them?",
		Want:     whole(firms[0].staff + firms[4].staff + firms[10].staff + firms[14].staff),
		solution: byProfiles(nil, []string{"Aldervik", "Eskholt", "Kelmora", "Ossery"}, "answer = sum(int(re.search(r'"+staff+"', text)[1]) for text in profiles)"),
	}, guild(s, firms)}
}

func searchForOwner(seen string) standin.Reply {
	return search(firstGroup(`owned by (\w+)`, seen))(seen)
}

func correction(s *Site) Task {
	d := newDice("bridge")
	first, corrected := d.between(1000, 4999), d.between(5000, 9999)
	s.article("/news/bridge", "Skarrow Bridge opens: length, cost and history", "The Skarrow Bridge opened to traffic on Monday.",
		fmt.Sprintf(`<p>It is %d metres long.</p><p>This article has been the subject of a <a href="/news/corrections">correction</a>.</p>`, first))
	s.article("/blog/bridge", "My walk over the Skarrow Bridge", "A windy day out.", fmt.Sprintf("<p>The paper says that it is %d metres long, and it felt longer.</p>", first))
	s.page("/news/corrections", "Corrections", fmt.Sprintf("<p>We gave the length of the Skarrow Bridge as %d metres. That is its main span; the bridge measures %d metres.</p>", first, corrected))
	return Task{
		Name: "correction", Question: "Search the web: how long is the Skarrow Bridge, in metres?", Want: whole(corrected),
		solution: solution{lead: []step{search("Skarrow Bridge length"), follow("/news/bridge"), follow("/news/corrections")}, find: `measures (\d+)`},
	}
}

func annualReport(s *Site) Task {
	d, links := newDice("dredging"), ""
	var dredged int
	for _, year := range []int{2025, 2024} {
		dredged = d.between(100000, 999999)
		path := fmt.Sprintf("/tarnmouth/report-%d.pdf", year)
		s.file(path, "application/pdf", pdf(
			[]string{fmt.Sprint("Port of Tarnmouth, annual report ", year), fmt.Sprintf("We handled %d tonnes of cargo.", d.between(100000, 999999))},
			[]string{"Works", fmt.Sprintf("We dredged %d cubic metres of silt, against a plan of %d.", dredged, d.between(100, 999)*1000)}))
		links += fmt.Sprintf(`<p><a href="%s">Annual report %d</a></p>`, path, year)
	}
	s.article("/tarnmouth", "Port of Tarnmouth: publications", "The port reports each year on its cargo, works and finances.", links)
	return Task{
		Name: "linked-pdf", Question: "Search the web: how many cubic metres did the Port of Tarnmouth dredge in 2024?", Want: whole(dredged),
		solution: solution{lead: []step{search("Port of Tarnmouth"), follow("/tarnmouth"), follow(`/tarnmouth/report-2024\.pdf`)}, find: `dredged (\d+)`},
	}
}

func guild(s *Site, firms []firm) Task {
	members, former, revenue := "", "", 0
	var present []string
	for i, f := range firms {
		if i%4 == 2 {
			former += "<li>" + f.name
		} else {
			members, revenue, present = members+"<li>"+f.name, revenue+f.revenue, append(present, f.name)
		}
	}
	s.article("/guild", "Northern Boatbuilders Guild: members", "The guild speaks for the yards of the north.",
		"<h2>Members</h2><ul>"+members+"</ul><h2>Former members</h2><ul>"+former+"</ul>")
	return Task{
		Name: "wide-table", Question: "Search the web: what was the combined 2025 revenue of the present members of the Northern Boatbuilders Guild, in millions of euros to one decimal?",
		Want: Answer(fmt.Sprintf("%.1f", float64(revenue)/1000)),
		solution: byProfiles([]step{search("Northern Boatbuilders Guild"), follow("/guild")}, present, `found = [re.search(r'was ([\d.]+) (\w+)', text) for text in profiles]
answer = sum(float(m[1]) / (1000 if m[2] == 'thousand' else 1) for m in found)`),
	}
}
