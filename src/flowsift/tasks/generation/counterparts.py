"""Names of the Java and .NET libraries that stand for each other."""

from collections import defaultdict
from functools import cache

from flowsift.model.generation.jobs import Job

# Java's names, a colon, and those of .NET. An empty name means that the other language has syntax for it.
_TABLE = """
String,CharSequence:string,String  Object:object,Object  Integer:int,Int32  Long:long,Int64  Short:short,Int16
Double:double  Float:float,Single  Boolean:bool  Character:char,Char  Byte:byte  Class:Type
StringBuffer:StringBuilder  List,ArrayList,LinkedList:List,IList,ArrayList  Collection:ICollection
Map,HashMap:Dictionary,IDictionary,Hashtable  TreeMap:SortedDictionary  Set,HashSet:ISet,HashSet,ICollection
TreeSet:SortedSet  Iterable:IEnumerable  Iterator:IEnumerator  Comparable:IComparable  Comparator:IComparer
Entry:KeyValuePair  Date:DateTime  Locale:CultureInfo  Pattern:Regex  InputStream,OutputStream:Stream
Reader:TextReader  Writer:TextWriter  Arrays:Array  Throwable,RuntimeException:Exception
IllegalArgumentException:ArgumentException,ArgumentOutOfRangeException
IllegalStateException:InvalidOperationException  NumberFormatException:FormatException
NullPointerException:ArgumentNullException,NullReferenceException  ClassCastException:InvalidCastException
UnsupportedOperationException:NotSupportedException,NotImplementedException  EOFException:EndOfStreamException
IndexOutOfBoundsException,ArrayIndexOutOfBoundsException:IndexOutOfRangeException,ArgumentOutOfRangeException
size,length:Count,Length  isEmpty:Count,Length  hashCode:GetHashCode  getClass:GetType  getSimpleName:Name
getMessage:Message  getKey:Key  getValue:Value  keySet:Keys  values:Values  entrySet:  iterator:GetEnumerator
get,set,put,charAt:  put:Add  addAll:AddRange  remove:RemoveAt  close:Dispose  toLowerCase:ToLower
toUpperCase:ToUpper  parseInt,parseLong,parseDouble,parseFloat:Parse  valueOf:ToString  ceil:Ceiling
MAX_VALUE:MaxValue  MIN_VALUE:MinValue  out:Console,Out  err:Console,Error  println:WriteLine  print:Write
arraycopy:Array,Copy  System:  :System  :Debug,Assert
"""


@cache
def counterparts(job: Job) -> dict[str, set[str]]:
    """What each name may become. Under "" are the names that may come from nowhere."""
    table = defaultdict[str, set[str]](set)
    for entry in _TABLE.split():
        sources, targets = entry.split(":")[:: 1 if job is Job.TO_CSHARP else -1]
        for name in sources.split(","):
            table[name].update(targets.split(","))
    return dict(table)
