-- Each row is a right of the session's role: its sort, a clause that names it, and any remedy.
WITH RECURSIVE definers AS MATERIALIZED (
  -- One in C that promises to change nothing is an extension's own, such as PostGIS's estimate of an extent.
  SELECT p.oid, proowner, pronamespace FROM pg_proc p JOIN pg_language l ON l.oid = prolang
  WHERE prosecdef AND prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype) AND (lanname <> 'c' OR provolatile = 'v')
), members AS MATERIALIZED (
  -- A query can become any of these by set_config('role', …), whether or not their rights are inherited.
  SELECT oid FROM pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER')
), doors AS MATERIALIZED (
  -- The functions through which it acts as someone else.
  SELECT * FROM definers d
  WHERE proowner NOT IN (TABLE members)
    AND EXISTS (SELECT FROM members m WHERE has_function_privilege(m.oid, d.oid, 'EXECUTE'))
    AND EXISTS (SELECT FROM members m WHERE has_schema_privilege(m.oid, pronamespace, 'USAGE'))
), calls(caller, owner) AS MATERIALIZED (
  SELECT DISTINCT caller, proowner FROM (SELECT DISTINCT proowner AS caller FROM definers) callers
  JOIN definers d ON has_function_privilege(caller, d.oid, 'EXECUTE') AND has_schema_privilege(caller, pronamespace, 'USAGE')
), owners(door_owner, oid) AS (
  -- The doors' owners, and the owners of those that these can run in turn.
  SELECT proowner, proowner FROM doors
  UNION
  SELECT door_owner, owner FROM owners JOIN calls ON caller = oid
), roles AS MATERIALIZED (
  -- All whose rights a query can use. Via is the owner of the door that leads there, or 0 if none is needed.
  SELECT 0::oid AS via, * FROM pg_roles WHERE oid IN (TABLE members)
  UNION
  SELECT door_owner, r.* FROM owners o JOIN pg_roles r ON pg_has_role(o.oid, r.oid, 'USAGE')
), superusers AS (
  SELECT DISTINCT ON (via) via, rolname FROM roles WHERE rolsuper ORDER BY via, rolname <> session_user, oid <> via, oid NOT IN (SELECT oid FROM owners)
), lesser AS MATERIALIZED (
  SELECT * FROM roles WHERE via NOT IN (SELECT via FROM superusers)
), holders AS MATERIALIZED (
  -- Each is weighed once, however many doors lead to it.
  SELECT DISTINCT oid FROM lesser
), suspects(sort, function, why, is_everyones) AS MATERIALIZED (
  -- Those that PostgreSQL or an extension withholds from all but the superuser: files, backups, statistics' resets and the like.
  SELECT 'excessive', objoid, '', false FROM pg_init_privs
  WHERE classoid = 'pg_proc'::regclass
    AND NOT EXISTS (SELECT FROM aclexplode(initprivs) WHERE grantee = 0 OR grantee::regrole::text LIKE 'pg\_%')
  UNION
  -- Those that work in another session or on another server, which no rollback here undoes.
  SELECT 'excessive', d.objid, ', of the extension ' || e.extname, false
  FROM pg_extension e JOIN pg_depend d ON d.refobjid = e.oid AND d.refclassid = 'pg_extension'::regclass AND d.classid = 'pg_proc'::regclass
  WHERE e.extname IN ('dblink', 'http', 'pg_net', 'pg_curl', 'pg_background', 'aws_s3', 'aws_lambda', 'aws_ml', 'azure_storage', 'azure_ai')
  UNION
  SELECT 'excessive', p.oid, ', in the untrusted language ' || l.lanname, false
  FROM pg_language l JOIN pg_proc p ON p.prolang = l.oid
  WHERE NOT l.lanpltrusted AND l.lanname NOT IN ('c', 'internal')
  UNION
  -- Such a message outlasts a rollback, but only a logical slot of this database that is there already can read it. A standby cannot write one.
  -- From version 16 the slot may be on a standby, where it cannot be seen from here.
  SELECT CASE WHEN is_read THEN 'excessive' ELSE 'tolerated' END, oid,
    CASE WHEN is_read THEN ', whose messages logical replication would pass on' ELSE ', which changes no data but can fill the write-ahead log' END, true
  FROM pg_proc, (SELECT EXISTS (SELECT FROM pg_replication_slots WHERE database = current_database())
    OR current_setting('server_version_num')::int >= 160000 AND coalesce(current_setting('effective_wal_level', true), current_setting('wal_level')) = 'logical'
      AND EXISTS (SELECT FROM pg_stat_get_wal_senders()) AS is_read) replication
  WHERE proname = 'pg_logical_emit_message' AND NOT pg_is_in_recovery()
  UNION
  SELECT 'revealing', oid, ', which keeps past statements', true FROM pg_proc WHERE proname IN (
    'pg_stat_statements', 'pg_stat_monitor_internal', 'pg_store_plans', 'pg_qualstats', 'pg_qualstats_example_query', 'pg_qualstats_example_queries',
    'aurora_stat_statements', 'aurora_stat_plans')
  UNION
  SELECT 'own login', oid, '', false FROM pg_proc WHERE proname IN (
    'pg_stat_get_activity', 'pg_stat_get_backend_activity', 'pg_cancel_backend', 'pg_terminate_backend', 'pg_show_plans', 'aurora_stat_activity')
), held(holder, sort, clause, remedy) AS MATERIALIZED (
  SELECT r.oid, sort, 'can run ' || p.shown || why, CASE WHEN is_everyones THEN
    'REVOKE EXECUTE ON FUNCTION ' || string_agg(p.oid::regprocedure::text, ', ') || format(' FROM PUBLIC, %I; -- and grant it to those who need it', session_user) END
  FROM suspects JOIN (SELECT format('%s%I', nullif(pronamespace, 'pg_catalog'::regnamespace)::regnamespace || '.', proname) AS shown, * FROM pg_proc) p ON p.oid = function
  JOIN holders r ON has_function_privilege(r.oid, p.oid, 'EXECUTE')
  WHERE p.prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype, 'fdw_handler'::regtype) AND (has_schema_privilege(r.oid, p.pronamespace, 'USAGE')
    OR r.oid IN (TABLE members) AND EXISTS (SELECT FROM members m WHERE has_schema_privilege(m.oid, p.pronamespace, 'USAGE')))
  GROUP BY r.oid, sort, p.shown, why, is_everyones
  UNION ALL
  SELECT r.oid, 'excessive', 'can use the foreign server ' || quote_ident(srvname), NULL FROM pg_foreign_server s JOIN holders r ON has_server_privilege(r.oid, s.oid, 'USAGE')
  UNION ALL
  -- No rollback undoes setval or nextval, and before version 16 a query can lift the read-only mode by resetting it.
  SELECT r.oid, CASE WHEN current_setting('server_version_num')::int < 160000 THEN 'excessive' ELSE 'writes' END, 'can change the sequence ' || seqrelid::regclass, NULL
  FROM holders r, LATERAL (SELECT seqrelid FROM pg_sequence WHERE has_sequence_privilege(r.oid, seqrelid, 'USAGE, UPDATE') LIMIT 3) sequences
), rights(via, sort, clause, remedy) AS (
  SELECT via, 'excessive', CASE WHEN rolname = session_user OR rolname = pg_get_userbyid(via) THEN 'is a superuser'
    ELSE 'can become the superuser ' || quote_ident(rolname) END, NULL FROM superusers
  UNION
  SELECT via, 'excessive', 'has the right of replication', NULL FROM lesser WHERE rolreplication
  UNION
  SELECT via, 'excessive', 'is a member of ' || rolname, NULL FROM lesser WHERE rolname IN (
    'pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program', 'pg_signal_backend', 'pg_signal_autovacuum_worker', 'pg_create_subscription')
  UNION
  SELECT via, sort, clause, remedy FROM lesser JOIN held ON holder = oid
  UNION
  -- A member of a role sees the sessions of those who sign in as it.
  SELECT via, 'revealing', 'is a member of ' || quote_ident(rolname) || ', and so sees other logins'' statements',
    format('Revoke %I, or the role that brings it, from %I.', rolname, session_user)
  FROM lesser WHERE rolname = 'pg_read_all_stats' OR via = 0 AND rolcanlogin AND rolname <> session_user
), own AS (
  SELECT * FROM lesser WHERE via = 0
), found(sort, clause, remedy) AS (
  SELECT sort, clause, remedy FROM rights WHERE via = 0
  UNION ALL
  -- A door counts as what its owner can do, unless the role can do that anyway.
  SELECT sort, format('can run %s as its owner %s, who %s', d.oid::regproc, via::regrole, clause),
    format('REVOKE EXECUTE ON ROUTINE %s FROM PUBLIC, %I; -- and grant it to those who need it, or give it an owner who can only read', d.oid::regprocedure, session_user)
  FROM doors d JOIN (
    SELECT via, sort, min(clause) AS clause FROM rights WHERE sort <> 'writes' AND clause NOT IN (SELECT clause FROM rights WHERE via = 0) GROUP BY via, sort
  ) worst ON via = proowner
  UNION ALL
  (SELECT 'writes', 'can change ' || c.oid::regclass, NULL FROM pg_class c
   WHERE relkind IN ('r', 'p', 'v', 'f') AND relnamespace <> 'pg_catalog'::regnamespace AND EXISTS (
     SELECT FROM own r WHERE has_table_privilege(r.oid, c.oid, 'DELETE, TRUNCATE') OR has_any_column_privilege(r.oid, c.oid, 'INSERT, UPDATE')) LIMIT 3)
  UNION ALL
  (SELECT 'writes', 'can create tables in ' || n.oid::regnamespace, NULL FROM pg_namespace n
   WHERE nspname NOT LIKE 'pg\_%' AND EXISTS (SELECT FROM own r WHERE has_schema_privilege(r.oid, n.oid, 'CREATE')) LIMIT 3)
  UNION ALL
  SELECT 'writes', 'can create roles or databases', NULL WHERE EXISTS (SELECT FROM own WHERE rolcreaterole OR rolcreatedb)
  UNION ALL
  (SELECT 'writes', 'can run ' || oid::regproc || ' with its owner''s rights', NULL FROM doors JOIN pg_proc USING (oid) WHERE provolatile = 'v' LIMIT 3)
)
-- A few of each sort are enough. The role's own come first.
SELECT sort, clause, CASE WHEN sort <> 'own login' THEN remedy END
FROM (SELECT *, row_number() OVER (PARTITION BY sort ORDER BY remedy IS NOT NULL, clause) AS place FROM found) numbered WHERE place <= 6 ORDER BY sort, place
