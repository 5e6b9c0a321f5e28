dist_pkgdata_DATA = words.txt
