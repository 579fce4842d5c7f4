"""The names and literals that the refinement data, Bugs2Fix (Tufano et al., 2019), leaves as they are."""

IDIOMS = frozenset(
    r"""
    "0" "\n" "\t" "false" "id" "name" "true" "type" 0 0.0 0.0F 0L 1 1.0 1.0F 1L NULL String a add
    addComponent android.content.Context android.content.Intent android.view.View android.widget.Button
    android.widget.LinearLayout answer append arg args args.length array assertEquals assertNotNull
    assertThat assertTrue attribute b buf buffer build c className commit compareTo contains content context
    count counter data date delete diff element end endTime equals error errors event execute expr f fail
    field fieldName file fileName filePath filename first format function get getActivity getBoolean
    getClass getColor getConfig getContext getData getId getInt getIntent getName getSelection getString
    getText getTime getType getValue getView handle height i id index info init intValue intent isEmpty item
    iterator j java.awt.Color java.awt.Font java.io.BufferedReader java.io.BufferedWriter java.io.File
    java.io.FileInputStream java.io.FileOutputStream java.io.FileReader java.io.FileWriter
    java.io.IOException java.io.InputStream java.lang.Boolean java.lang.CharSequence java.lang.Class
    java.lang.ClassNotFoundException java.lang.Double java.lang.Exception java.lang.Float java.lang.Integer
    java.lang.Integer.parseInt java.lang.Integer.toString java.lang.Long java.lang.Long.parseLong
    java.lang.Math.abs java.lang.Math.pow java.lang.Math.random java.lang.Math.round
    java.lang.NullPointerException java.lang.Object java.lang.String java.lang.String.format
    java.lang.StringBuffer java.lang.StringBuilder java.lang.System.err.println java.lang.System.exit
    java.lang.System.out.print java.lang.System.out.println java.lang.Thread java.lang.Throwable
    java.lang.Void java.net.URL java.util.ArrayList java.util.Arrays.asList java.util.Calendar
    java.util.Calendar.getInstance java.util.Collection java.util.Collections.sort java.util.Date
    java.util.HashMap java.util.HashSet java.util.Iterator java.util.LinkedList java.util.List java.util.Map
    java.util.Map.Entry java.util.Properties java.util.Random java.util.Scanner java.util.Set
    java.util.Vector java.util.logging.Logger.getLogger java.util.regex.Matcher k key keys label length line
    list listener main message method min msg n name names node nodes not num number obj offset op open
    operation org.testng.Assert.assertEquals out out.write output p param parameters params path pattern
    position put query remove replace replaceAll response result results rows select set setEnabled setState
    setText setValue show size source split src start startTime startsWith state status step str string
    stringBuilder.append substring sum t target temp text time title tmp to toLowerCase toString toUpperCase
    token trim type update url value values var view words writer writer.write x y
    """.split()
)
