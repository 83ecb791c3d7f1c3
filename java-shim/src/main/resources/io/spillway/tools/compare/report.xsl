<?xml version="1.0" encoding="UTF-8"?>
<!-- The page of `compare`. Its input is Summary.java: an element for each field, and lists of items. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
<xsl:output method="html" encoding="UTF-8" indent="no" doctype-system="about:legacy-compat"/>

<xsl:template match="/summary">
<html lang="en">
<head>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"/>
<title>Spillway against stock</title>
<style>
:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { margin-bottom: 0; }
h2 { font-size: 1.25rem; margin: 2rem 0 .25rem; }
h3 { font-size: 1rem; margin: .75rem 0 .25rem; }
p { margin: .5rem 0; }
.command, dd { font: .875rem/1.7 ui-monospace, monospace; white-space: pre-wrap; }
.command, .aside { opacity: .75; }
.verdict { --tone: #b7791f; border-left: .4rem solid var(--tone); background: #8881; padding: .75rem 1rem; margin: 1.25rem 0; }
.verdict h2 { margin: 0; }
.identical { --tone: #2f855a; }
.different { --tone: #c53030; }
dl, figure { display: grid; grid-template-columns: 5rem 1fr; gap: .2rem .5rem; margin: 0 0 1rem; }
dd { margin: 0; }
figure h3, figcaption { grid-column: 1 / -1; }
.track { display: flex; align-items: center; gap: .5rem; white-space: nowrap; }
.bar { height: 1.1rem; width: calc((100% - 6rem) * var(--share)); min-width: 1px; print-color-adjust: exact; }
.stock { background: #8a94a3; }
.spillway { background: #1f78d1; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-size: .875rem; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .5rem; border-bottom: 1px solid #8884; text-align: right; white-space: nowrap; }
td:first-child { text-align: left; white-space: normal; min-width: 10rem; }
</style>
</head>
<body>
  <h1>Spillway against stock</h1>
  <p class="command"><xsl:value-of select="command"/></p>
  <section class="verdict {tone}">
    <h2><xsl:value-of select="headline"/></h2>
    <xsl:for-each select="differences/item">
      <h3><xsl:value-of select="title"/></h3>
      <dl>
        <dt>Stock</dt><dd><xsl:value-of select="stock"/></dd>
        <dt>Spillway</dt><dd><xsl:value-of select="spillway"/></dd>
      </dl>
    </xsl:for-each>
    <xsl:if test="differences/item">
      <p class="aside">This page quotes the job's records. Share it only with people who may read them.</p>
    </xsl:if>
    <xsl:for-each select="notes/item"><p><xsl:value-of select="."/></p></xsl:for-each>
  </section>
  <p class="aside"><xsl:value-of select="method"/></p>
  <xsl:apply-templates select="jobs/item"/>
</body>
</html>
</xsl:template>

<xsl:template match="jobs/item">
  <section>
    <h2><xsl:value-of select="title"/></h2>
    <xsl:for-each select="remarks/item"><p><xsl:value-of select="."/></p></xsl:for-each>
    <figure>
      <xsl:for-each select="times/item">
        <h3><xsl:value-of select="name"/></h3>
        <span>Stock</span>
        <div class="track">
          <div class="bar stock" style="--share:calc({stockValue} / {../../longestMillis})"/>
          <xsl:value-of select="stock"/>
        </div>
        <span>Spillway</span>
        <div class="track">
          <div class="bar spillway" style="--share:calc({spillwayValue} / {../../longestMillis})"/>
          <xsl:value-of select="spillway"/>
        </div>
      </xsl:for-each>
      <figcaption class="aside">Shorter is better.</figcaption>
    </figure>
    <div class="scroll">
      <table>
        <tr><th/><th>Stock</th><th>Spillway</th><th>Ratio</th></tr>
        <xsl:for-each select="times/item | counters/item">
          <tr>
            <td><xsl:value-of select="name"/></td>
            <td><xsl:value-of select="stock"/></td>
            <td><xsl:value-of select="spillway"/></td>
            <td><xsl:value-of select="ratio"/></td>
          </tr>
        </xsl:for-each>
      </table>
    </div>
  </section>
</xsl:template>
</xsl:stylesheet>
