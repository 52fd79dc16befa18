<bundle-app xmlns="uri:oozie:bundle:0.2" name="orders">
  <coordinator name="extract" critical="true">
    <app-path>extract</app-path>
  </coordinator>
  <!-- It waits for the folders that extract writes. -->
  <coordinator name="totals" enabled="${withTotals}">
    <app-path>../daily-pipeline</app-path>
  </coordinator>
</bundle-app>
