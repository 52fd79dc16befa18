<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="half-hourly-sync"
                 frequency="${coord:minutes(30)}" start="2026-01-01T00:00Z" end="2126-01-01T00:00Z" timezone="UTC">
  <controls>
    <!-- After a long run or an outage, only the latest half hour is worth running. -->
    <execution>LAST_ONLY</execution>
  </controls>
  <action>
    <workflow>
      <app-path>workflow.xml</app-path>
      <configuration>
        <property><name>period</name><value>${coord:nominalTime()}</value></property>
      </configuration>
    </workflow>
  </action>
</coordinator-app>
