import java.io.*;
import java.text.SimpleDateFormat;
import java.util.*;

/** Reads lines of zone, seconds, unit, amount and pattern, and prints the sum, and the time in that pattern. */
public class Dates {
    public static void main(String[] args) throws IOException {
        Map<String, Integer> units = Map.of("HOUR", Calendar.HOUR, "DAY", Calendar.DATE, "WEEK", Calendar.WEEK_OF_YEAR, "MONTH", Calendar.MONTH, "YEAR", Calendar.YEAR);
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            String[] parts = line.split("\t");
            Calendar calendar = new GregorianCalendar(TimeZone.getTimeZone(parts[0]), Locale.US);
            calendar.setTimeInMillis(1000 * Long.parseLong(parts[1]));
            SimpleDateFormat format = new SimpleDateFormat(parts[4], Locale.US);
            format.setTimeZone(TimeZone.getTimeZone("UTC"));
            String text = format.format(calendar.getTime());
            calendar.add(units.get(parts[2]), Integer.parseInt(parts[3]));
            System.out.println(calendar.getTimeInMillis() / 1000 + " " + text);
        }
    }
}
