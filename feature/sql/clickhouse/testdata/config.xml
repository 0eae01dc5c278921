<clickhouse>
    <listen_host>127.0.0.1</listen_host>
    <http_port>${HTTP_PORT}</http_port>
    <tcp_port>${TCP_PORT}</tcp_port>
    <path>${FOLDER}/data/</path>
    <user_files_path>${FOLDER}/files/</user_files_path>
    <users_config>config.xml</users_config>
    <!-- As in the configuration that a server is installed with. -->
    <access_control_improvements>
        <select_from_system_db_requires_grant>true</select_from_system_db_requires_grant>
        <settings_constraints_replace_previous>true</settings_constraints_replace_previous>
    </access_control_improvements>
    <query_log><database>system</database><table>query_log</table></query_log>
    <profiles>
        <default/>
        <strict><readonly>1</readonly><cancel_http_readonly_queries_on_client_close>1</cancel_http_readonly_queries_on_client_close></strict>
        <bare><readonly>1</readonly></bare>
        <lenient><readonly>2</readonly></lenient>
        <pinned><constraints><readonly><readonly/></readonly></constraints></pinned>
        <cutting><max_result_rows>10</max_result_rows><result_overflow_mode>break</result_overflow_mode></cutting>
        <grouping><max_rows_to_group_by>10</max_rows_to_group_by><group_by_overflow_mode>any</group_by_overflow_mode></grouping>
        <silent><profile>cutting</profile><profile>strict</profile></silent>
        <hurried><max_execution_time>1</max_execution_time></hurried>
    </profiles>
    <roles>
        <analyst><grants><query>GRANT SELECT ON shop.*</query></grants></analyst>
        <fetcher><grants><query>GRANT URL ON *.*</query></grants></fetcher>
    </roles>
    <users>
        <!-- chDB itself signs in as this one. -->
        <default><password/><profile>default</profile><access_management>1</access_management></default>
        ${USERS}
    </users>
</clickhouse>
