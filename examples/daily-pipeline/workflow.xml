<workflow-app xmlns="uri:oozie:workflow:1.0" name="total-orders">
  <start to="total"/>
  <action name="total">
    <shell xmlns="uri:oozie:shell-action:1.0">
      <prepare>
        <delete path="${output}"/>
        <mkdir path="${output}"/>
      </prepare>
      <exec>total.sh</exec>
      <argument>${input}</argument>
      <argument>${output}</argument>
      <file>total.sh</file>
    </shell>
    <ok to="publish"/>
    <error to="fail"/>
  </action>
  <action name="publish">
    <fs><touchz path="${output}/_SUCCESS"/></fs>
    <ok to="end"/>
    <error to="fail"/>
  </action>
  <kill name="fail"><message>${wf:errorMessage(wf:lastErrorNode())}</message></kill>
  <end name="end"/>
</workflow-app>
