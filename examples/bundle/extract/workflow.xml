<workflow-app xmlns="uri:oozie:workflow:1.0" name="extract-orders">
  <start to="extract"/>
  <action name="extract">
    <shell xmlns="uri:oozie:shell-action:1.0">
      <prepare>
        <delete path="${output}"/>
        <mkdir path="${output}"/>
      </prepare>
      <exec>extract.sh</exec>
      <argument>${day}</argument>
      <argument>${output}</argument>
      <file>extract.sh</file>
    </shell>
    <ok to="end"/>
    <error to="fail"/>
  </action>
  <kill name="fail"><message>${wf:errorMessage(wf:lastErrorNode())}</message></kill>
  <end name="end"/>
</workflow-app>
