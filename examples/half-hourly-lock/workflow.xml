<workflow-app xmlns="uri:oozie:workflow:1.0" name="sync">
  <start to="sync"/>
  <action name="sync">
    <shell xmlns="uri:oozie:shell-action:1.0">
      <exec>sh</exec>
      <argument>-c</argument>
      <argument>echo "synced $1" >>"$2/sync.log"</argument>
      <argument>sync</argument>
      <argument>${period}</argument>
      <argument>${data}</argument>
    </shell>
    <ok to="end"/>
    <error to="fail"/>
  </action>
  <kill name="fail"><message>${wf:errorMessage(wf:lastErrorNode())}</message></kill>
  <end name="end"/>
</workflow-app>
