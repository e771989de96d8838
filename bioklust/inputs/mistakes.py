"""Names the files that get uploaded by mistake, so that a refusal can say what to do."""

import re

from bioklust.inputs.files import Member

_BINARY = {
    rb"%PDF": "a PDF document",
    rb"\{\\rtf": "a rich text (RTF) document",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Word or Excel file",
    rb"ABIF\x00|\.scf": "a Sanger trace (ab1 or scf)",
    rb"BAM\x01|CRAM[\x01-\x04]": "a BAM or CRAM alignment",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*": "an image",
    rb"\x89HDF": "an HDF5 file (FAST5 or BIOM)",
    rb"\t\x00\x00\x00\x0eSnapGene": "a SnapGene file",
    rb"NCBI\.sra": "an SRA archive",
    rb"RD[XA][23]\n|X\n\x00\x00": "an R data file",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|(?s:.{257})ustar[\x00 ]": "a tar, 7z, rar or zstd archive",
    rb"(?i:(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|\?xml))": "a web page or XML, perhaps from a failed download",
    rb"version https://git-lfs": "a Git LFS pointer left by a failed download",
}
_OTHER_FORMATS = {
    r"CLUSTAL|MUSCLE \(": "a Clustal alignment",
    r"(?i:#NEXUS)": "a Nexus file",
    r"(?i:#MEGA)": "a MEGA alignment",
    r"# STOCKHOLM": "a Stockholm alignment",
    r"!![AN]A_|PileUp": "an MSF alignment",
    r"\d+[ \t]+\d+[ \tA-Za-z]*\n": "a Phylip alignment",
    r">(P1|F1|DL|DC|RL|RC|N1|N3);.*\n.*\n[^>]*\*\s*(>|$)": "a PIR file",
    r"ID   ": "an EMBL or UniProt flat file",
    r"@(HD\tVN|SQ\tSN):": "a SAM alignment",
    r"##fileformat=VCF": "a VCF file of variants",
    r"##gff-version": "a GFF annotation",
    r"\(.*[,:]": "a Newick tree",
}


def document_kind(member: Member) -> str:
    """What a file is, if it is known not to be plain text data."""
    return member.office_kind or next((kind for magic, kind in _BINARY.items() if re.match(magic, member.head)), "")


def other_format(start: str) -> str:
    """What a text file is, if it is in a biological format that is not read."""
    return next((kind for pattern, kind in _OTHER_FORMATS.items() if re.match(pattern, start)), "")


def remedy(kind: str, wanted: str) -> str:
    if "download" in kind:
        return "Download the data again."
    if "archive" in kind and "SRA" not in kind:
        return "Unpack it and give its files, or a zip of them."
    if "RTF" in kind or kind == "a Word document":
        return f"Save it as plain text, in {wanted} format."
    return f"Export the data as {wanted}."
