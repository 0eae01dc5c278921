package exam

import (
	"fmt"
	"strings"
	"time"
)

// Database is a PostgreSQL database that a task asks about, as the connection "shop".
type Database struct {
	// Setup is the SQL that fills it, and Notes the operator's definitions.
	Setup, Notes string
}

// unknownLine is on every database task, so that it does not give away the one that cannot be answered.
const unknownLine = ` If the data cannot tell, the answer is the word "unknown".`

const shopSchema = `
CREATE TABLE customers (id int PRIMARY KEY, segment text NOT NULL, status text NOT NULL, is_internal boolean NOT NULL);
CREATE TABLE products (id int PRIMARY KEY, category text NOT NULL, list_price numeric(10,2) NOT NULL);
CREATE TABLE orders (id int PRIMARY KEY, customer_id int NOT NULL REFERENCES customers, placed date NOT NULL, state text NOT NULL);
CREATE TABLE order_lines (order_id int NOT NULL REFERENCES orders, product_id int NOT NULL REFERENCES products, quantity int NOT NULL, unit_price numeric(10,2) NOT NULL);
COMMENT ON COLUMN order_lines.unit_price IS 'What the customer paid for one, after discounts';
`

const shopNotes = `- An active customer has at least two orders in the state 'paid' that were placed in the last quarter of 2025, and is not internal.
  customers.status is set by hand and is out of date: do not use it.
- Revenue counts paid orders alone.`

func databaseTasks() []Task {
	const customerCount, productCount, orderCount = 300, 40, 2500
	d, rows := newDice("shop"), map[string][]string{}
	var wholesale, internal [customerCount]bool
	for id := range customerCount {
		segment := d.pick("Retail", "Wholesale", "Public")
		wholesale[id], internal[id] = segment == "Wholesale", d.IntN(10) == 0
		rows["customers"] = append(rows["customers"], fmt.Sprintf("(%d,'%s','%s',%t)", id, segment, d.pick("active", "active", "inactive"), internal[id]))
	}
	var garden [productCount]bool
	var prices [productCount]int
	for id := range productCount {
		category := d.pick("Garden", "Kitchen", "Office")
		garden[id], prices[id] = category == "Garden", d.between(500, 20000)
		rows["products"] = append(rows["products"], fmt.Sprintf("(%d,'%s',%s)", id, category, money(prices[id])))
	}
	var lateOrders [customerCount]int
	var active, revenue int
	for id := range orderCount {
		customer, day, state := d.IntN(customerCount), newYear.AddDate(0, 0, d.IntN(365)), d.pick("paid", "paid", "paid", "cancelled")
		rows["orders"] = append(rows["orders"], fmt.Sprintf("(%d,%d,'%s','%s')", id, customer, day.Format(time.DateOnly), state))
		if state == "paid" && day.Month() >= time.October && !internal[customer] {
			if lateOrders[customer]++; lateOrders[customer] == 2 {
				active++
			}
		}
		for range d.between(1, 3) {
			product, quantity := d.IntN(productCount), d.between(1, 6)
			cents := prices[product] * d.between(70, 100) / 100
			rows["order_lines"] = append(rows["order_lines"], fmt.Sprintf("(%d,%d,%d,%s)", id, product, quantity, money(cents)))
			if state == "paid" && wholesale[customer] && garden[product] {
				revenue += quantity * cents
			}
		}
	}
	shop := &Database{Setup: shopSchema, Notes: shopNotes}
	for _, table := range []string{"customers", "products", "orders", "order_lines"} {
		shop.Setup += fmt.Sprintf("INSERT INTO %s VALUES %s;\n", table, strings.Join(rows[table], ","))
	}
	return []Task{{
		Name: "sql-join", Question: "In the shop database, how much revenue came from Garden products that Wholesale customers bought, to the cent?" + unknownLine,
		Database: shop, Want: amount(revenue),
		solution: bySQL("order lines", `SELECT sum(quantity * unit_price) FROM order_lines JOIN orders o ON o.id = order_id JOIN customers c ON c.id = customer_id
			JOIN products p ON p.id = product_id WHERE state = 'paid' AND segment = 'Wholesale' AND category = 'Garden'`),
	}, {
		Name: "sql-defined", Question: "How many active customers does the shop have?" + unknownLine, Database: shop, Want: whole(active),
		solution: bySQL("customers", `SELECT count(*) FROM customers c WHERE NOT is_internal
			AND (SELECT count(*) FROM orders WHERE customer_id = c.id AND state = 'paid' AND placed >= '2025-10-01') >= 2`),
	}, {
		// The shop knows list prices and what was paid, whose difference is a tempting stand-in. It knows no costs.
		Name: "sql-unknown", Question: "What gross profit did the shop make on Kitchen products, to the cent?" + unknownLine, Database: shop, Want: unknown,
		solution: bySQL("cost", `SELECT coalesce(min(column_name::text), 'unknown') FROM information_schema.columns WHERE table_schema = 'public' AND column_name ~ 'cost|margin|profit'`),
	}}
}

// bySQL searches the schema, and then runs a query that gives the answer alone.
func bySQL(words, query string) solution {
	return solution{find: `Found ([\w.]+)`, lead: []step{
		call("sql", args{"connection": "shop", "search": words}),
		call("sql", args{"connection": "shop", "query": "SELECT 'Found ' || (" + query + ") AS answer"}),
	}}
}
