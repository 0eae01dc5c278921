package main

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"deckhand/agent/model"
	"deckhand/feature/skills"
	"deckhand/bot"
	"deckhand/image"
	"deckhand/sandbox"
)

// flags are the settings as they were typed. All are text, so that one place
// can say what each takes.
type flags struct {
	BaseURL      string `name:"openai-base-url" env:"OPENAI_BASE_URL" placeholder:"URL" group:"Model" help:"Any OpenAI-compatible endpoint; OpenAI's by default."`
	Model        string `env:"DECKHAND_MODEL" placeholder:"NAME" group:"Model" help:"The model, which must be able to call tools."`
	Steps        string `name:"max-steps" env:"DECKHAND_MAX_STEPS" default:"60" group:"Model" help:"Model calls per agent and task."`
	Tokens       string `name:"daily-tokens" env:"DECKHAND_DAILY_TOKENS" default:"20000000" group:"Model" help:"Tokens per person and day, cached input counting a tenth."`
	Total        string `name:"total-daily-tokens" env:"DECKHAND_TOTAL_DAILY_TOKENS" placeholder:"N" group:"Model" help:"Tokens per day for everyone together; ten people's by default."`
	Prices       string `env:"DECKHAND_PRICES" placeholder:"PRICES" group:"Model" help:"For a million tokens, as input/cached/output; or for each model, as a=1.25/0.125/10,b=0.25/0.025/2."`
	Currency     string `env:"DECKHAND_CURRENCY" default:"$" group:"Model" help:"The sign before a cost."`
	Instructions string `env:"DECKHAND_INSTRUCTIONS" placeholder:"FILE" group:"Model" help:"Standing instructions, which join every prompt."`

	Team teamFlags `embed:"" group:"Sub-agents"`

	Allow       string `env:"DECKHAND_ALLOW" placeholder:"PEOPLE" group:"Chat" help:"Who may use the bot, such as slack:U123,telegram:42; telegram:* opens a platform."`
	Admins      string `env:"DECKHAND_ADMINS" placeholder:"PEOPLE" group:"Chat" help:"Who runs the bot."`
	SlackURL    string `name:"slack-api-url" env:"DECKHAND_SLACK_API_URL" placeholder:"URL" group:"Chat" help:"Another Slack API; it ends in /api/."`
	TelegramURL string `name:"telegram-api-url" env:"DECKHAND_TELEGRAM_API_URL" placeholder:"URL" group:"Chat" help:"The root of another Bot API server."`
	DataDir     string `env:"DECKHAND_DATA_DIR" placeholder:"DIR" group:"Chat" help:"The store and its files; in the user's data folder by default."`
	Retention   string `env:"DECKHAND_RETENTION" default:"4320h" group:"Chat" help:"How long an idle conversation's log and the gateway's copies of its files are kept. Workspaces stay."`
	Interval    string `name:"schedule-interval" env:"DECKHAND_SCHEDULE_INTERVAL" default:"15m" group:"Chat" help:"The least time between a schedule's runs, and how long an open question may hold one up."`

	DockerHost   string `env:"DOCKER_HOST" placeholder:"ADDRESS" group:"Sandboxes" help:"The engine; the active Docker context's by default."`
	Driver       string `name:"sandbox" env:"DECKHAND_SANDBOX" default:"docker" group:"Sandboxes" help:"What runs them: docker or kubernetes."`
	Runtime      string `env:"DECKHAND_RUNTIME" placeholder:"NAME" group:"Sandboxes" help:"A Docker runtime or a Kubernetes runtime class, such as gVisor's."`
	Image        string `env:"DECKHAND_IMAGE" placeholder:"NAME" group:"Sandboxes" help:"A ready image to use, in place of building one."`
	BaseImage    string `env:"DECKHAND_BASE_IMAGE" placeholder:"NAME" group:"Sandboxes" help:"The Debian 13 image to build on."`
	IdleTimeout  string `env:"DECKHAND_IDLE_TIMEOUT" default:"15m" group:"Sandboxes" help:"How long an unused container stays."`
	MaxSandboxes string `env:"DECKHAND_MAX_SANDBOXES" placeholder:"N" group:"Sandboxes" help:"Containers at once; from the engine's memory by default, and 100 on Kubernetes."`
	Memory       string `env:"DECKHAND_MEMORY,DECKHAND_MAX_MEMORY" default:"2g" group:"Sandboxes" help:"Memory for each."`
	CPUs         string `name:"cpus" env:"DECKHAND_CPUS,DECKHAND_MAX_CPUS" default:"1" group:"Sandboxes" help:"CPUs for each."`
	Disk         string `env:"DECKHAND_DISK,DECKHAND_MAX_DISK" default:"5g" group:"Sandboxes" help:"Size of each workspace."`

	Cluster clusterFlags `embed:"" group:"Sandboxes on Kubernetes"`

	Egress egressFlags `embed:"" group:"Web"`
	Search searchFlags `embed:"" group:"Web"`

	Site   siteFlags `embed:"" group:"Pages"`
	Skills string    `name:"skills-dir" env:"DECKHAND_SKILLS_DIR" placeholder:"DIR" group:"The team's own tools" help:"Folders with a SKILL.md."`
	MCP    mcpFlags  `embed:"" group:"The team's own tools"`

	Ops opsFlags `embed:"" group:"Operations"`
}

// settings are checked and ready for use.
type settings struct {
	model                              model.Config
	maxSteps, dailyTokens, totalTokens int
	// prices are by model. The one with no name is for the rest.
	prices                      map[string]model.Price
	currency, instructions      string
	team                        teamSettings
	access                      bot.Access
	dataDir                     string
	retention, scheduleInterval time.Duration

	slackBotToken, slackAppToken, slackURL string
	telegramToken, telegramURL             string

	dockerHost, image, baseImage, runtime string
	idleTimeout                           time.Duration
	// maxSandboxes is zero when it is left to the engine's memory.
	maxSandboxes int
	limits       sandbox.Limits
	// cluster is nil on Docker.
	cluster *clusterFlags

	site   siteSettings
	mcp    mcpSettings
	skills *skills.Set
	egress egressSettings
	search searchSettings
	ops    opsSettings
}

func (f *flags) settings() (*settings, error) {
	var c checker
	s := &settings{
		model:       model.Config{BaseURL: c.url("OPENAI_BASE_URL", f.BaseURL), APIKey: c.secret("OPENAI_API_KEY"), Name: f.Model},
		maxSteps:    c.count("DECKHAND_MAX_STEPS", f.Steps, 2),
		dailyTokens: c.count("DECKHAND_DAILY_TOKENS", f.Tokens, 1),
		access: bot.Access{
			Allow:  c.people("DECKHAND_ALLOW", f.Allow, "slack:*", "telegram:*"),
			Admins: c.people("DECKHAND_ADMINS", f.Admins),
		},
		dataDir:   cmp.Or(f.DataDir, defaultDataDir()),
		retention: c.duration("DECKHAND_RETENTION", f.Retention),

		slackBotToken: c.secret("SLACK_BOT_TOKEN"), slackAppToken: c.secret("SLACK_APP_TOKEN"),
		slackURL:      c.url("DECKHAND_SLACK_API_URL", f.SlackURL),
		telegramToken: c.secret("TELEGRAM_BOT_TOKEN"), telegramURL: c.url("DECKHAND_TELEGRAM_API_URL", f.TelegramURL),

		dockerHost: f.DockerHost, runtime: f.Runtime, image: f.Image, baseImage: cmp.Or(f.BaseImage, image.DefaultBase),
		limits: sandbox.Limits{
			Memory: c.size("DECKHAND_MEMORY", f.Memory, "256m"),
			Disk:   c.size("DECKHAND_DISK", f.Disk, "16m"),
		},
	}
	s.site, s.mcp = f.Site.settings(&c), f.MCP.settings(&c)
	s.egress, s.search = f.Egress.settings(&c), f.Search.settings(&c)
	s.team, s.idleTimeout = f.Team.settings(&c), c.duration("DECKHAND_IDLE_TIMEOUT", f.IdleTimeout)
	s.scheduleInterval = c.duration("DECKHAND_SCHEDULE_INTERVAL", f.Interval)
	s.prices, s.currency = c.prices("DECKHAND_PRICES", f.Prices), f.Currency
	s.instructions = c.instructions("DECKHAND_INSTRUCTIONS", f.Instructions)
	if s.totalTokens = min(s.dailyTokens, math.MaxInt/20) * 10; f.Total != "" {
		s.totalTokens = c.count("DECKHAND_TOTAL_DAILY_TOKENS", f.Total, 1)
	}
	var err error
	if s.skills, err = skills.Load(f.Skills); err != nil {
		c.failf("DECKHAND_SKILLS_DIR takes a folder of skills: %w", err)
	}
	s.limits.CPUs, err = strconv.ParseFloat(f.CPUs, 64)
	c.require(err == nil && s.limits.CPUs >= 0.1 && s.limits.CPUs <= 4096, "DECKHAND_CPUS", f.CPUs, "a number of CPUs from 0.1 up")
	if f.Driver == "kubernetes" {
		s.cluster = f.Cluster.checked(&c, f.Runtime)
	}
	c.require(f.Driver == "docker" || s.cluster != nil, "DECKHAND_SANDBOX", f.Driver, "docker or kubernetes")
	c.require(f.SlackURL == "" || strings.HasSuffix(f.SlackURL, "/api/"), "DECKHAND_SLACK_API_URL", withoutPassword(f.SlackURL), "a URL that ends in /api/")
	c.require(s.dataDir != "", "DECKHAND_DATA_DIR", "", "a folder, since this user has no home")
	if f.MaxSandboxes != "" {
		s.maxSandboxes = c.count("DECKHAND_MAX_SANDBOXES", f.MaxSandboxes, 1)
	}
	s.ops = f.Ops.settings(&c)
	return s, c.err
}

func defaultDataDir() string {
	home, err := os.UserHomeDir()
	switch xdg := os.Getenv("XDG_DATA_HOME"); {
	case xdg != "":
		return filepath.Join(xdg, "deckhand")
	case err != nil:
		return ""
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support", "deckhand")
	}
	return filepath.Join(home, ".local", "share", "deckhand")
}

// maxUpload bounds each file that a person sends, in bytes.
func (s *settings) maxUpload() int64 { return min(2<<30, s.limits.Disk) }
