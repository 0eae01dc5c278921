# Paste this at https://api.slack.com/apps: Create New App, From a manifest.
display_information:
  name: Deckhand
  description: An agent with its own computer. Send it a file and a question.
features:
  bot_user:
    display_name: Deckhand
    always_online: true
  app_home:
    home_tab_enabled: false
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
oauth_config:
  scopes:
    bot:
      - app_mentions:read # mentions in channels
      - channels:history # follow-ups in public channels
      - chat:write # answers and progress
      - files:read # files that people send
      - files:write # result files
      - groups:history # follow-ups in private channels
      - im:history # direct messages
      - im:read # finding direct messages sent while the bot was down
      - mpim:history # follow-ups in group messages
      - users:read # telling members from guests and outsiders
settings:
  event_subscriptions:
    bot_events:
      - app_mention
      - message.channels
      - message.groups
      - message.im
      - message.mpim
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
