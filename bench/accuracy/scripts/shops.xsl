<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:key name="by-shop" match="sale" use="shop"/>
  <xsl:template match="/sales">
    <html>
      <xsl:for-each select="sale[generate-id() = generate-id(key('by-shop', shop)[1])]">
        <xsl:sort select="shop"/>
        <h2><xsl:value-of select="concat(shop, ': ', sum(key('by-shop', shop)/units))"/></h2>
        <xsl:if test="position() mod 8 = 0">
          <i><xsl:value-of select="count(/sales/sale[price > current()/price])"/></i>
        </xsl:if>
        <xsl:apply-templates select="key('by-shop', shop)[price > 20][contains(translate(note, 'dg', 'tk'), 't')]">
          <xsl:sort select="price" data-type="number"/>
        </xsl:apply-templates>
      </xsl:for-each>
    </html>
  </xsl:template>
  <xsl:template match="sale">
    <p title="{format-number(price * units, '0.00')}">
      <xsl:value-of select="translate(note, 'aeiou', 'AEIOU')"/>
    </p>
  </xsl:template>
</xsl:stylesheet>
