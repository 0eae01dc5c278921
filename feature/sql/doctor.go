package sql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"deckhand/feature/connection"
	"deckhand/feature/sql/database"
	"deckhand/internal/doctor"
	"deckhand/internal/redact"
)

// Doctor implements [feature.Doctor].
func (p *Plugin) Doctor(ctx context.Context, _ string, report *doctor.Report) {
	for _, c := range p.Connections.All() {
		if c.IsDatabase() {
			newSource(c, turns{}).check(ctx, report)
		}
	}
}

func (s *source) check(ctx context.Context, report *doctor.Report) {
	login := s.With("")
	if s.IsPersonal() { // being turned away shows that the server is there, and locks nobody's account
		login.User, login.Password = "deckhand_doctor", "no-password"
	}
	var tables int
	var hiding []string
	rights, err := s.survey(ctx, login, func(table database.Table) {
		if tables++; table.HidesRows {
			hiding = append(hiding, table.Name)
		}
	})
	if s.IsPersonal() && (err == nil || faultOf(err) == database.LoginRefused) {
		report.Add(s.Name, fmt.Sprintf("%s answers. Each person gives their own login, whose role is checked when it is used.", s.Kind), nil)
		return
	}
	var role string
	if s.engine.ReadOnlyRole != nil {
		role = " Put a role that can only read in its url:\n" + s.engine.ReadOnlyRole(s.target(login))
	}
	found := fmt.Sprintf("%s, with %s to read", s.Kind, counted(tables, "table"))
	if len(hiding) > 0 {
		found += fmt.Sprintf(". In %s, such as %s, the role sees only the rows that a policy of row security gives it", counted(len(hiding), "table"), hiding[0])
	}
	if rights.SeesOwnLogin {
		found += ". Its queries take turns, since sessions of one login can see each other's"
	}
	var remedies, tolerated string
	for _, right := range rights.Tolerated {
		tolerated += "\nThe role " + right
	}
	for _, remedy := range rights.Remedies {
		remedies += "\n" + remedy
	}
	advice := role + remedies
	if len(rights.Remedies) >= len(rights.Excessive)+len(rights.Revealing) { // and a new role would be no better
		advice = remedies
	}
	switch {
	case err != nil:
		report.Add(s.Name, "", errors.New(strings.TrimSuffix(redact.New(login.Secrets).Replace(err.Error()), ".")+".\n"+s.remedy(err)))
	case len(rights.Excessive) > 0:
		report.Add(s.Name, "", fmt.Errorf("No query is run, because the role %s.%s", strings.Join(slices.Concat(rights.Excessive, rights.Revealing), "; "), advice))
	case len(rights.Revealing) > 0:
		report.Add(s.Name, "", fmt.Errorf("No query is run, because people share this login and could read each other's queries: the role %s.%s\nOr have each person give a login of their own.",
			strings.Join(rights.Revealing, "; "), remedies))
	case tables == 0:
		report.Add(s.Name, "", fmt.Errorf("There is no table to read. Check the database's name in its url, and what the role has been granted.%s", role))
	case len(rights.Writes) > 0:
		report.Warn(s.Name, fmt.Sprintf("%s. Queries are read-only, but the role %s.%s", found, strings.Join(rights.Writes, "; "), role+tolerated))
	default:
		report.Add(s.Name, found+tolerated, nil)
	}
}

func (s *source) survey(ctx context.Context, login connection.Credentials, each func(database.Table)) (database.Rights, error) {
	session, rights, err := s.open(ctx, login)
	if err != nil {
		return rights, err
	}
	defer session.Close()
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	return rights, session.Tables(ctx, each)
}

func (s *source) remedy(err error) string {
	switch fault := faultOf(err); {
	case s.Kind == connection.SQLite:
		return "Check the path in its url, and that the gateway's user can read the file."
	case fault == database.Down:
		return "Check the host, the port and the TLS settings in its url, that the server is running, and that the gateway's machine can reach it."
	case fault == database.LoginRefused:
		return "Check the user and the password in its url, and that the server takes that user from the gateway's address."
	}
	return "Check the database's name and the options in its url."
}
