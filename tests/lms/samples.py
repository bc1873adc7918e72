"""Generated downloads and sheets of one class, in the layout of each LMS.

Two students share a name, one has a non-ASCII name and is late, one resubmits, one hands in nothing and one is excused.
Each file holds a word that says what it stands for.
"""

import csv
import io
import tarfile
import zipfile
from dataclasses import dataclass


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name, (2027, 1, 20, 0, 0, 0)) if isinstance(name, str) else name
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


class ExplorerEntry(zipfile.ZipInfo):
    """Named as Windows Explorer does it: in the OEM code page, with nothing to say so."""

    def _encodeFilenameFlags(self):
        return self.filename.encode("cp850"), self.flag_bits


def tarred(files, compression="gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, data in files.items():
            data = data.encode() if isinstance(data, str) else data
            member = tarfile.TarInfo(name) if isinstance(name, str) else name
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def write(path, files):
    """As a zip, a tar.gz or a folder, going by the name."""
    pack = {".zip": zipped, ".gz": tarred}.get(path.suffix)
    for file, data in ({"": pack(files)} if pack else files).items():
        (path / file).parent.mkdir(parents=True, exist_ok=True)
        (path / file).write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def read_csv(path, encoding="utf-8-sig", delimiter=","):
    with path.open(encoding=encoding, newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


@dataclass
class Sample:
    first: dict  # an early download, from before the resubmission
    download: dict
    students: list  # the ids of both twins, the late student, the one who resubmits and the excused one
    sheet: str  # with {} for each grade: those five, then the missing student's
    excused: str
    other_grades: tuple = ()  # the places of the columns that a filled sheet must not have

    def unfilled(self):
        return self.sheet.format("", "", "", "", self.excused, "")

    def filled(self, *grades):
        text = self.sheet.format(*grades, self.excused, "")
        quoting = csv.QUOTE_ALL if text.startswith('"') else csv.QUOTE_MINIMAL
        buffer = io.StringIO()
        writer = csv.writer(buffer, lineterminator="\n", quoting=quoting)
        for row in csv.reader(io.StringIO(text)):
            writer.writerow(cell for place, cell in enumerate(row) if place not in self.other_grades)
        return buffer.getvalue()


def attempt(username, name, time, work):
    stem = f"HW_1 Price_{username}_attempt_2027-01-{time}"
    return {f"{stem}.txt": f"Name: {name} ({username})\r\nAssignment: HW_1 Price\r\n", f"{stem}_price.ipynb": work}


SAMPLES = {
    "Canvas": Sample(
        {"rstudent_104_9001_price.ipynb": "wrong"},
        {
            "twinstudent_101_9002_price.ipynb": "right",
            "twinstudent_102_9003_01_price.ipynb": "wrong",
            "ä李student_LATE_103_9010_Copy of Price.ipynb": "right",
            "rstudent_104_9009_price-1.ipynb": "right",
            "e_2_105_9005_price.ipynb": "right",
        },
        ["twinstudent_101", "twinstudent_102", "ä李student_103", "rstudent_104", "e_2_105"],
        """Student,ID,SIS Login ID,Section,Bases (70),HW 1: Price (71),Current Score
,,,,Manual Posting,,
    Points Possible,,,,5.00,25.00,(read only)
"Twin, Student",101,s_t1,A,4.50,{},90.00
"Twin, Student",102,s_t2,A,,{},
"Ä李, Student",103,s_a,A,3.00,{},60.00
"R, Student",104,s_r,A,,{},
"E, 2",105,s_e,A,,{},
=1+1,106,s_m,A,007,{},
""",
        "EX",
        (4, 6),
    ),
    "Moodle": Sample(
        {"Student R_104_assignsubmission_file/price.ipynb": "wrong"},
        {
            "Student Twin_101_assignsubmission_file/price.ipynb": "right",
            "Student Twin_102_assignsubmission_file_/work/price.ipynb": "wrong",
            "Student Ä李_103_assignsubmission_file_price.ipynb": "right",
            "Student R_104_assignsubmission_file/price.ipynb": "right",
            "Student E_105_assignsubmission_file/price.ipynb": "right",
        },
        ["Student_Twin_101", "Student_Twin_102", "Student_Ä李_103", "Student_R_104", "Student_E_105"],
        """Identifier,Full name,Username,Grade,Maximum Grade,Grade can be changed,Last modified (submission),\
Last modified (grade)
Participant 101,Student Twin,s_t1,{},25.00,Yes,"Friday, 15 January 2027, 9:05 AM",-
Participant 102,Student Twin,s_t2,{},25.00,Yes,"Friday, 15 January 2027, 11:59 PM",-
Participant 103,Student Ä李,s_a,{},25.00,Yes,"Sunday, 17 January 2027, 1:05 AM",-
Participant 104,Student R,s_r,{},25.00,Yes,"Friday, 15 January 2027, 1:00 PM",-
Participant 105,Student E,s_e,{},25.00,No,"Friday, 15 January 2027, 1:00 PM",-
Participant 106,=1+1,s_m,{},25.00,Yes,-,-
""",
        "",
    ),
    "Blackboard": Sample(
        attempt("s_r", "Student R", "14-10-00-00", "wrong"),
        attempt("s_t1", "Student Twin", "15-09-05-00", "right")
        | attempt("s_t2", "Student Twin", "15-23-59-30", "wrong")
        | attempt("s_a", "Student Ä李", "17-01-05-00", "right")
        | attempt("s_r", "Student R", "15-13-00-00", "right")
        | attempt("s_r", "Student R", "14-10-00-00", "wrong")
        | attempt("s_e", "Student E", "15-13-00-00", "right"),
        ["s_t1", "s_t2", "s_a", "s_r", "s_e"],
        """"Last Name","First Name","Username","Total [Total Pts: up to 25 Score] |70",\
"HW_1 Price [Total Pts: 25 Score] |71"
"Twin","Student","s_t1","4.50","{}"
"Twin","Student","s_t2","","{}"
"Ä李","Student","s_a","","{}"
"R","Student","s_r","","{}"
"E","Student","s_e","","{}"
"=1+1","Student","s_m","","{}"
""",
        "Exempt",
        (3,),
    ),
    "Brightspace": Sample(
        {"104-71 - Student R - Jan 14, 2027 1000 AM - price.ipynb": "wrong"},
        {
            "101-71 - Student Twin - Jan 15, 2027 905 AM - price.ipynb": "right",
            "102-71 - Student Twin - Jan 15, 2027 1159 PM - price - Copy.ipynb": "wrong",
            "103-71 - Student Ä李 - Jan 17, 2027 105 AM/price.ipynb": "right",
            "104-71 - Student R - Jan 15, 2027 100 PM - price.ipynb": "right",
            "104-71 - Student R - Jan 14, 2027 1000 AM - price.ipynb": "wrong",
            "105-71 - Student E - Jan 15, 2027 100 PM - price.ipynb": "right",
            "index.html": "",
        },
        [
            *("Student_Twin_101-71", "Student_Twin_102-71"),
            *("Student_Ä李_103-71", "Student_R_104-71", "Student_E_105-71"),
        ],
        """OrgDefinedId,Username,Last Name,First Name,Price Points Grade <Numeric MaxPoints:25 Weight:10>,\
End-of-Line Indicator
#102,#s_t1,Twin,Student,{},#
#101,#s_t2,Twin,Student,{},#
#104,#s_a,Ä李,Student,{},#
#103,#s_r,R,Student,{},#
#105,#s_e,E,Student,{},#
#106,#s_m,=1+1,Student,{},#
""",
        "Exempt",
    ),
}
