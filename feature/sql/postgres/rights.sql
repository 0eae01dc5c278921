-- Each row is a right of the session's role: whether it is excessive, and a clause that names it.
WITH roles AS MATERIALIZED (
  -- A query can become any of these by set_config('role', …), whether or not their rights are inherited.
  SELECT * FROM pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER')
), superuser AS (
  SELECT * FROM roles WHERE rolsuper ORDER BY rolname <> session_user LIMIT 1
), suspects AS MATERIALIZED (
  -- Those that PostgreSQL or an extension withholds from all but the superuser: files, backups, statistics' resets and the like.
  SELECT true AS excessive, objoid AS function, '' AS why FROM pg_init_privs
  WHERE classoid = 'pg_proc'::regclass
    AND NOT EXISTS (SELECT FROM aclexplode(initprivs) WHERE grantee = 0 OR grantee::regrole::text LIKE 'pg\_%')
  UNION
  -- Those that work in another session or on another server, which no rollback here undoes.
  SELECT true, d.objid, ', of the extension ' || e.extname
  FROM pg_extension e JOIN pg_depend d ON d.refobjid = e.oid AND d.refclassid = 'pg_extension'::regclass AND d.classid = 'pg_proc'::regclass
  WHERE e.extname IN ('dblink', 'http', 'pg_net', 'pg_curl', 'pg_background', 'aws_s3', 'aws_lambda', 'aws_ml', 'azure_storage', 'azure_ai')
  UNION
  SELECT true, p.oid, ', in the untrusted language ' || l.lanname
  FROM pg_language l JOIN pg_proc p ON p.prolang = l.oid
  WHERE NOT l.lanpltrusted AND l.lanname NOT IN ('c', 'internal')
  UNION
  SELECT false, oid, ' with its owner''s rights' FROM pg_proc WHERE prosecdef AND provolatile = 'v'
), callable AS (
  SELECT DISTINCT excessive, 'can run ' || p.oid::regproc || why AS clause
  FROM suspects JOIN pg_proc p ON p.oid = function
  WHERE p.prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype, 'fdw_handler'::regtype)
    AND EXISTS (SELECT FROM roles r WHERE has_function_privilege(r.oid, p.oid, 'EXECUTE'))
    AND EXISTS (SELECT FROM roles r WHERE has_schema_privilege(r.oid, p.pronamespace, 'USAGE'))
), lesser AS (
  SELECT true, 'has the right of replication' WHERE EXISTS (SELECT FROM roles WHERE rolreplication)
  UNION ALL
  SELECT true, 'is a member of ' || rolname FROM roles WHERE rolname IN (
    'pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program', 'pg_signal_backend', 'pg_signal_autovacuum_worker', 'pg_create_subscription')
  UNION ALL
  (SELECT * FROM callable WHERE excessive ORDER BY clause LIMIT 3)
  UNION ALL
  (SELECT true, 'can use the foreign server ' || quote_ident(srvname) FROM pg_foreign_server s
   WHERE EXISTS (SELECT FROM roles r WHERE has_server_privilege(r.oid, s.oid, 'USAGE')) LIMIT 3)
  UNION ALL
  -- No rollback undoes setval or nextval, and before version 16 a query can lift the read-only mode by resetting it.
  (SELECT current_setting('server_version_num')::int < 160000, 'can change the sequence ' || seqrelid::regclass FROM pg_sequence
   WHERE EXISTS (SELECT FROM roles r WHERE has_sequence_privilege(r.oid, seqrelid, 'USAGE, UPDATE')) LIMIT 3)
  UNION ALL
  (SELECT false, 'can change ' || c.oid::regclass FROM pg_class c
   WHERE relkind IN ('r', 'p', 'v', 'f') AND relnamespace <> 'pg_catalog'::regnamespace AND EXISTS (
     SELECT FROM roles r WHERE has_table_privilege(r.oid, c.oid, 'DELETE, TRUNCATE') OR has_any_column_privilege(r.oid, c.oid, 'INSERT, UPDATE')) LIMIT 3)
  UNION ALL
  (SELECT false, 'can create tables in ' || n.oid::regnamespace FROM pg_namespace n
   WHERE nspname NOT LIKE 'pg\_%' AND EXISTS (SELECT FROM roles r WHERE has_schema_privilege(r.oid, n.oid, 'CREATE')) LIMIT 3)
  UNION ALL
  SELECT false, 'can create roles or databases' WHERE EXISTS (SELECT FROM roles WHERE rolcreaterole OR rolcreatedb)
  UNION ALL
  (SELECT * FROM callable WHERE NOT excessive ORDER BY clause LIMIT 3)
)
SELECT true, CASE WHEN rolname = session_user THEN 'is a superuser' ELSE 'can become the superuser ' || quote_ident(rolname) END FROM superuser
UNION ALL
SELECT * FROM lesser WHERE NOT EXISTS (SELECT FROM superuser)
